"""From cells to what a learner takes: features, and labels or a target."""
