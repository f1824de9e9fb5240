"""Discs in a circle or any outline: the largest that fit, or the most."""
