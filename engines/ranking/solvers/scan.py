"""A solver of (3.8) that needs nothing of a regressor but its predictions."""

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.inversion import Pairs
from interplay.engines.ranking.surrogates.regressor import BISECTIONS, RegressorSurrogate

_GRID = np.linspace(0, 1, 7)
_MAX_CHANGES = 6


class ScanSolver:
    """Scan each feature alone. Bisect the shortest move that passes the target; if none does, make the
    move that comes nearest, and scan again. It ignores α, and returns one end point a pair."""

    def block_size(self, surrogate: RegressorSurrogate) -> int:
        return int(np.clip(2000 // len(surrogate.columns), 1, 125))

    def solve(self, surrogate: RegressorSurrogate, pairs: Pairs, starts: Floats, alpha: float) -> Floats:
        short, past = pairs.origins.copy(), pairs.origins.copy()
        side = np.sign(pairs.targets - surrogate.predict(short))
        free = np.flatnonzero((pairs.upper > pairs.lower).any(axis=0))
        features, fractions = np.repeat(free, len(_GRID)), np.tile(_GRID, len(free))
        searching = np.arange(len(pairs))

        for _ in range(min(len(free), _MAX_CHANGES)):
            lower, upper = pairs.lower[np.ix_(searching, features)], pairs.upper[np.ix_(searching, features)]
            trials = np.repeat(short[searching, None], len(features), axis=1)
            trials[:, np.arange(len(features)), features] = lower + fractions * (upper - lower)
            outputs = surrogate.predict(trials.reshape(-1, trials.shape[2])).reshape(lower.shape)
            shortfall = side[searching, None] * (pairs.targets[searching, None] - outputs)
            lengths = (np.abs(trials - pairs.origins[searching, None]) / pairs.widths[searching, None]).sum(2)
            passes = shortfall <= 0
            passed = passes.any(axis=1)
            choice = np.where(passed, np.where(passes, lengths, np.inf).argmin(1), shortfall.argmin(1))
            past[searching] = trials[np.arange(len(searching)), choice]
            searching = searching[~passed]
            short[searching] = past[searching]
            if not len(searching):
                break

        for _ in range(BISECTIONS):
            middle = (short + past) / 2
            passed = (side * (pairs.targets - surrogate.predict(middle)) <= 0)[:, None]
            short, past = np.where(passed, short, middle), np.where(passed, middle, past)
        return past[:, None]
