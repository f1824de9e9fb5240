"""Local solvers of the inversion problem (3.8)."""
