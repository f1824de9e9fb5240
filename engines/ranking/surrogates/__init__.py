"""The regression models F that COBAS inverts.

Each is trained on rows in random order, scaled to [0, 1], and their standardised target. That has a
column for each class if these are more than two, and so have a model's weights and predictions.
"""

from interplay.engines.ranking.surrogates.held_out import HeldOutFit, Trainer, iter_held_out

__all__ = ["HeldOutFit", "Trainer", "iter_held_out"]
