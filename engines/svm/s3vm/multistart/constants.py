"""Numbers fitted on the tasks of benchmarks/s3vm_tasks.py, with other splits than the published ones."""

LEAK, SLOW_LEAK = 0.015, 1e-5
"""How much of a label is lost at each edge of the graph: as a rule, and for long, thin clusters."""
AGREEMENT = 0.05
"""How much of a normalised cut it is worth to get all labels right rather than none."""
CLEANER_CUT = 0.8
"""A further graph start runs if its cut is below this share of the first one's."""
STIFF_LOSS, STIFF_LOSS_PER_CUT = 0.02, 2
"""A kernel with more mean loss on the graph's labels is too wide. A rough cut has losses under any kernel."""
NARROWINGS = (1 / 4, 1 / 2)
"""Factors on a width that is too great, in turn. A kernel that barely fits would lose in the blend."""
PENALTIES = {"objective": 9, "unevenness": 8, "cut": 11, "misfit": 2}
"""The weight of each of an answer's faults."""
CLEAN_CUT, POOR_CUT = 0.001, 0.1
"""Beyond these, a normalised cut counts as no better and no worse."""
MARGIN_ODDS = 3
"""The log odds of a label at a margin of 1."""
DOUBT, DOUBT_PER_CUT, DOUBT_PER_SPARSENESS = 9.5, 13.5, -12
"""The log odds that the data have no gap."""
