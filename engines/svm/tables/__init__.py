"""`TableClassifier`: from raw columns and a few labels to a model that can be kept."""
