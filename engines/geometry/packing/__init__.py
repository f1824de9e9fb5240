"""Equal discs in the unit circle or square."""
