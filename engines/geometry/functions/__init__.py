"""Your own function in a box."""
