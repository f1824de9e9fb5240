"""Atomic clusters of least energy."""
