"""What exchanging features between rows does to the surrogate: the targets of a round, and its scores."""

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.inversion import Surrogate
from interplay.engines.ranking.knock_out.remainder import Remainder

NEGLIGIBLE = 1e-6


class Exchange:
    """Rows p of the table, with the values that rows q have of the candidates.

    Only the part of a candidate that the winners do not predict is exchanged, its `spare`.
    """

    def __init__(
        self, surrogate: Surrogate, points: Floats, spare: Floats, p: Ints, q: Ints, remainder: Remainder
    ) -> None:
        self._surrogate, self._points, self._spare, self._p, self._q = surrogate, points, spare, p, q
        outputs = surrogate.predict(points)
        self.before, self.after = outputs[p], surrogate.predict(self._exchanged())
        self.gaps = (self.after - self.before).reshape(len(p), -1) ** 2 + NEGLIGIBLE**2
        # Away from the data a surrogate can swing more widely than it does on them.
        self._damping = min(1, remainder.variance(outputs) / (self.gaps.mean(axis=0).sum() / 2))
        self.unit = max(self._deviation(self.after - self.before), NEGLIGIBLE)

    def effect(self, slot: int) -> float:
        """The standard deviation of what one candidate adds to F, with half of each of its interactions."""
        if not np.delete(self._spare, slot, axis=1).any():
            return self.unit
        alone, others = self._points[self._p], self._exchanged()
        alone[:, slot], others[:, slot] = others[:, slot].copy(), alone[:, slot].copy()
        first, last = (
            self._surrogate.predict(alone) - self.before,
            self.after - self._surrogate.predict(others),
        )
        return self._deviation((first + last) / 2)

    def _exchanged(self) -> Floats:
        return np.clip(self._points[self._p] - self._spare[self._p] + self._spare[self._q], 0, 1)

    def _deviation(self, gaps: Floats) -> float:
        return float(np.sqrt(self._damping * np.mean(gaps**2, axis=0).sum() / 2))
