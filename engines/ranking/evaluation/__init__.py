"""The rivals of COBAS, and the measures that compare rankers."""
