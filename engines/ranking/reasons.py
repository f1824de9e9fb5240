"""Solved pairs, told in the table's own names and units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Ints
from interplay.engines.ranking.columns import Axis
from interplay.engines.ranking.inversion import Solved
from interplay.engines.ranking.voting import Round


@dataclass(frozen=True, eq=False)
class Reasons:
    examples: Sequence[tuple[Round, Solved]]
    rows: Ints
    """Where each row of the sample stands in the user's table."""
    axes: Sequence[Axis]
    names: Sequence[str]
    offset: float
    unit: float
    labels: pd.Series | None = None
    """The index of the user's frame, by position, where it is more than a count."""
    leading_parts: Sequence[int] = ()
    """For each column, its part with the highest score."""

    def table(self, feature: int, limit: int) -> pd.DataFrame:
        feature = self.leading_parts[feature] if self.leading_parts else feature
        columns = ["row", "prediction", "target", "before", "after", "change"]
        table = pd.DataFrame(islice(self._using(feature), limit), columns=columns)
        return table if self.labels is None else table.assign(index=table["row"].map(self.labels))

    def _using(self, feature: int) -> Iterator[tuple[object, ...]]:
        """The latest blocks first, since the last round in which a feature stood gave it its score;
        within a block, the simplest changes first."""
        for round_, solved in reversed(self.examples):
            if feature not in round_.candidates:
                continue
            columns, pairs = round_.surrogate.columns, solved.pairs
            slot = int(np.flatnonzero(columns == feature)[0])
            outputs = np.column_stack([round_.surrogate.predict(pairs.origins), pairs.targets])
            outputs = self.offset + self.unit * round_.unit * outputs
            using = np.flatnonzero(solved.changed[:, :, slot].any(axis=1))
            for pair in using[np.argsort(solved.changed[using].sum(axis=2).max(axis=1), kind="stable")]:
                start = solved.changed[pair, :, slot].argmax()
                moves = np.column_stack([pairs.origins[pair], solved.ends[pair, start]])
                changed = sorted(np.flatnonzero(solved.changed[pair, start]), key=lambda i: i != slot)
                change = "; ".join(self._tell(columns[i], *moves[i]) for i in changed)
                before, after = self.axes[feature].decode(moves[slot])
                yield self.rows[pairs.rows[pair]], *outputs[pair], before, after, change

    def _tell(self, feature: int, start: float, end: float) -> str:
        return f"{self.names[feature]}: {self.axes[feature].tell(start, end)}"
