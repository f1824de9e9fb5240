"""Global search methods that know no particular problem."""
