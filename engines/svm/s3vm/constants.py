"""The S³VM's fitted numbers."""

from typing import Any

# Two classes. Chosen on the tasks of benchmarks/s3vm_tasks.py, with other splits than the published ones.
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

# Many classes. Chosen by trial on parts of the sets in benchmarks/class_tasks.py.
N_NEIGHBORS, REACH, ONE_SIDED = 14, 0.5, 0.2
"""The graph's neighbours, at most this share of a class; and the weight of an edge that one end chose."""
SHRINKAGE = 2.0
"""How far the discriminant's covariance is drawn towards a sphere."""
LABEL_WEIGHT = 5.0
"""For so many more rows does a labelled one count in its class's mean."""
FREE_PULL, EVEN_PULL = 0.1, 0.92
"""How hard the shares are drawn towards those of the labels, and towards even ones."""
RECIPES: tuple[dict[str, Any], ...] = (
    {"hops": 7, "neighbors": 9, "discriminant": 0, "first_spread": 3, "first_discriminant": 0.1},
    {"hops": 2, "neighbors": 2.5, "discriminant": 15, "first_spread": 2.3, "first_discriminant": 0.7},
)
"""One for curved classes, as of images; one for round ones, as of sentence vectors and speech."""

MOST_CATEGORIES, CROWDED = 0.6, 0.15
"""With more categories and less sparseness, the clusters are the categories' own. Set on the table Chile."""

# What `python -m benchmarks.fit_s3vm` prints.
JOINT_PENALTIES = {"cut": 11.25, "nonlinearity": 5.56, "unevenness": -3.55, "is_even": -1.74, "strain": 7.26}
DOUBT = {
    "always": 7.51,
    "cut": 1.24,
    "sparseness": -2.65,
    "mixed_units": 1.12,
    "categories": 17.68,
    "n_columns": -0.47,
    "misfit": 2.12,
    "noise": -0.83,
    "n_labels": -0.0,
}
SLOPE = {
    "always": -1.49,
    "cut": -0.36,
    "sparseness": 4.57,
    "mixed_units": -0.36,
    "categories": -2.12,
    "n_columns": -0.12,
    "misfit": -0.24,
    "noise": -0.04,
    "n_labels": 0.04,
}
JOINT_DOUBT = {
    "always": 2.58,
    "cut": -0.83,
    "sparseness": -1.53,
    "mixed_units": 2.5,
    "categories": 5.01,
    "n_columns": 1.96,
    "misfit": 8.86,
    "noise": -0.26,
    "n_labels": -0.68,
}
JOINT_SLOPE = {
    "always": -0.53,
    "cut": -0.15,
    "sparseness": 1.94,
    "mixed_units": -0.03,
    "categories": -3.64,
    "n_columns": 0.07,
    "misfit": -0.06,
    "noise": -0.06,
    "n_labels": 0.09,
}
SUPERVISED_SLOPE = {"usual": 0.97, "per_classes": 0.71, "spread": 0.7, "shift": -0.26}
