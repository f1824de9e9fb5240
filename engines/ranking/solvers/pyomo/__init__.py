"""Problem (3.8) in Pyomo, which is an optional dependency."""
