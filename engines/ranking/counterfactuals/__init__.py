"""What must change in one row for a model to give another answer."""
