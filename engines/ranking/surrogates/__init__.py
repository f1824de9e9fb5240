"""The regression models F that COBAS inverts.

Each is trained on rows in random order, scaled to [0, 1], and their standardised target.
"""

from interplay.engines.ranking.surrogates.held_out import HeldOutFit, Trainer, iter_held_out

__all__ = ["HeldOutFit", "Trainer", "iter_held_out"]
