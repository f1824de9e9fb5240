"""Noise that rows share, with their group or with the row before, taken out of the target.

Left in, it lets any column that also drifts, or that tells the groups apart, pass for a cause.
"""

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander
from scipy.stats import rankdata
from sklearn.feature_selection import r_regression

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.columns import Cube
from interplay.engines.ranking.surrogates.additive import Additive
from interplay.engines.ranking.surrogates.gaussian_process import fit_gaussian_process
from interplay.engines.ranking.surrogates.radial import DEGREE
from interplay.engines.ranking.surrogates.screening import screen
from interplay.engines.ranking.target import standardize

_MEMORIES = (0.0, 0.5, 0.75, 0.9, 0.97, 1.0)
_DICKEY_FULLER = 10.0  # a random walk fits a lower ρ with a trend better by about this much, by chance
_MAX_TERMS = 40
_FEWEST_ROWS = 10
_COPIED = 0.2  # of a column's variance, the most that lies within groups of near-copies
_GROUPS_FOR_A_PROCESS = 100


def _select_terms(terms: Floats, values: Floats) -> tuple[float, list[int]]:
    """Forward selection among (rows, terms): the deviance with a price for each term, and those taken."""
    terms, left = terms - terms.mean(axis=0), values - values.mean()
    products, along, squares = terms.T @ terms, left @ terms, left @ left + 1e-9
    price, taken = 2 * np.log(40 * len(along)), []
    for _ in range(min(_MAX_TERMS, len(values) // 5)):
        gains = along**2 / np.where(products.diagonal() > 1e-6, products.diagonal(), np.inf)
        best = int(gains.argmax())
        if gains[best] < squares * -np.expm1(-price / len(values)):
            break
        overlap = products[best] / products[best, best]
        products, along = products - np.outer(overlap, products[best]), along - overlap * along[best]
        squares = max(squares - gains[best], 1e-9)
        taken.append(best)
    return len(values) * np.log(squares) + price * len(taken), taken


def _holds_lag(points: Floats, previous: Floats) -> bool:
    """Whether a column follows every turn of the previous target. Its memory is then signal, not noise."""
    turns = rankdata(np.diff(np.column_stack([points, previous]), 2, axis=0), axis=0)
    correlations = r_regression(turns[:, :-1], turns[:, -1]) * np.sign(r_regression(points, previous))
    return bool(correlations.max() > np.clip(5 / np.sqrt(len(turns)), 0.35, 0.9))


def without_drift(X: Cube, y: Floats, later: Ints, earlier: Ints) -> tuple[Floats, float]:
    """The target less what each row's noise remembers of the row before, and that share ρ.

    The noise is what polynomials leave. They and ρ are fitted together, to yₜ − ρ yₜ₋₁ (Hildreth and Lu).
    """
    if len(later) < _FEWEST_ROWS:
        return y, 0.0
    if y.ndim > 1:
        outputs, memories = zip(*(without_drift(X, each, later, earlier) for each in y.T), strict=True)
        return np.column_stack(outputs), float(np.mean(memories))
    columns = screen(X, y)
    if len(columns) < X.shape[1] and isinstance(X, np.ndarray):
        columns = np.union1d(columns, screen((X[later] - X[earlier] + 1) / 2, y[later] - y[earlier]))
    if _holds_lag(X[:, columns][later], y[earlier]):
        return y, 0.0
    terms = legvander(2 * X[:, columns] - 1, DEGREE)[..., 1:].reshape(len(y), -1)

    def changes(values: Floats, memory: float) -> Floats:
        return values[later] - memory * values[earlier]

    fits = {memory: _select_terms(changes(terms, memory), changes(y, memory)) for memory in _MEMORIES}
    memory = min(fits, key=lambda memory: fits[memory][0] - _DICKEY_FULLER * (memory == 1))
    if not memory:
        return y, 0.0
    terms = terms[:, fits[memory][1]]
    design = np.column_stack([changes(terms, memory), np.ones(len(later))])
    *slopes, level = np.linalg.lstsq(design, changes(y, memory))[0]
    noise = y - terms @ slopes
    fresh = np.zeros(len(y))
    fresh[later] = changes(noise, memory) - level
    return y - noise + noise.mean() + fresh, memory


def without_group_effects(X: Cube, y: Floats, groups: Ints) -> tuple[Ints, Floats]:
    """The rows to learn from, and their targets. Of near-copies one row stays, with their mean target.
    Other groups lose what a model of their means leaves unexplained, as far as that is more than chance."""
    codes = pd.factorize(groups)[0]
    sizes, rows, seen = np.bincount(codes), np.arange(len(y)), X[:, screen(X, y)]
    if not 1 < len(sizes) < len(y):
        return rows, y
    points, means = (pd.DataFrame(each).groupby(codes).mean().to_numpy() for each in (seen, y))
    means = means.reshape(-1, *y.shape[1:])
    if (
        len(sizes) >= _FEWEST_ROWS
        and ((seen - points[codes]).var(axis=0) <= _COPIED * seen.var(axis=0)).all()
    ):
        return np.unique(codes, return_index=True)[1], means
    scaled, offset, unit = standardize(means)
    if len(sizes) < _GROUPS_FOR_A_PROCESS:
        effects = unit * np.transpose([Additive(points, each).residuals for each in np.atleast_2d(scaled.T)])
        effects = effects.reshape(means.shape)
    else:
        process = fit_gaussian_process(points, scaled)
        effects = means - offset - unit * process.predict(points[:, process.columns])
    within = ((y - means[codes]) ** 2).sum() / (len(y) - len(sizes))
    between = (effects**2).sum() / len(sizes) + 1e-12
    shared = np.maximum(1 - np.sqrt(within / sizes / between), 0)
    return rows, y - (effects.T * shared).T[codes]
