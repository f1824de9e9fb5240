"""The prior of the weighing. `python -m benchmarks.fit_weighing` fits it, on half of the tables."""

from typing import NamedTuple


class Prior(NamedTuple):
    columns: tuple[float, ...]
    """The usual weight of logistic regression, the random forest, the SVM and the S³VM."""
    text: tuple[float, ...]
    scarcity: float
    """With k labels a class, the S³VM's usual weight is higher by this over k."""
    spread: float
    """The standard deviation of the logarithm of a weight."""


PRIOR = Prior(columns=(0.22, 0.18, 0.1, 0.16), text=(0.34, 0.13, 0.14, 0.41), scarcity=0.84, spread=0.87)
