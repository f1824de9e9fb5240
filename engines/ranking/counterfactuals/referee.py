"""Holds the reasons for a ranking to the rules of `what_must_change`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.columns import Axis, ScaledRows
from interplay.engines.ranking.counterfactuals.dials import make_dials
from interplay.engines.ranking.counterfactuals.plausibility import Plausibility
from interplay.engines.ranking.inversion import Surrogate
from interplay.engines.ranking.surrogates.training import TrainingSet
from interplay.engines.ranking.target import class_shares

_TYPICAL_ROWS = 1000


@dataclass(frozen=True)
class Reason:
    row: int
    prediction: float
    target: float
    moves: dict[int, tuple[Any, Any]]
    """By part: its value before and after."""
    output: int


@dataclass(frozen=True, eq=False)
class Referee:
    """The solvers move through a cube, by a surrogate of what earlier winners left. A reason must be about
    a real row, values that the table could hold, and the whole model."""

    points: pd.DataFrame
    """By row of the user's table and by part, the positions on the `given` axes."""
    given: Sequence[Axis]
    learned: Sequence[Axis]
    """The surrogate's axes, on which categories lie in the order of their targets."""
    surrogate: Surrogate
    scale: tuple[float, float]
    classes: NDArray[Any] | None

    @classmethod
    def of(cls, sample: ScaledRows, training: TrainingSet, surrogate: Surrogate, used: list[Ints]) -> Self:
        """Keeps the `used` rows of the training set, and enough others to show what is plausible."""
        positions = training.dependence.positions
        rows = pd.unique(np.concatenate([positions[:_TYPICAL_ROWS], *(positions[block] for block in used)]))
        points = sample.X[pd.Index(sample.rows).get_indexer(rows)][:, surrogate.columns]
        frame = pd.DataFrame(points, rows, surrogate.columns)
        return cls(
            frame, sample.axes, training.axes, surrogate, (training.offset, training.unit), sample.classes
        )

    def settle(self, reasons: list[Reason]) -> list[Reason]:
        """The plausible ones, in whole numbers and whole categories, with what the model says of them."""
        table = pd.DataFrame({part: self._cells(part) for part in self.points}, self.points.index)
        dials = make_dials(table, table[:1], (), {})
        before = table.loc[[reason.row for reason in reasons]].reset_index(drop=True)
        after = before.copy()
        for dial in dials:
            ends = pd.Series(
                {i: r.moves[dial.name][1] for i, r in enumerate(reasons) if dial.name in r.moves}
            )
            if len(ends):
                after.loc[ends.index, dial.name] = dial.values[dial.nearest(ends)]
        own, changed = (np.column_stack([d.nearest(rows[d.name]) for d in dials]) for rows in (before, after))
        is_plausible, outputs = (
            Plausibility(table, dials).excess(own, changed) == 0,
            self._says(before, after),
        )
        settled = []
        for i in np.flatnonzero(is_plausible):
            moves = {part: (before[part][i], after[part][i]) for part in reasons[i].moves}
            prediction, target = outputs[:, i, self.place(reasons[i])]
            moves = {part: move for part, move in moves.items() if move[0] != move[1]}
            settled.append(replace(reasons[i], prediction=prediction, target=target, moves=moves))
        return [*{repr((reason.row, reason.moves, reason.output)): reason for reason in settled}.values()]

    def place(self, reason: Reason) -> int:
        """Among the outputs. Of two classes, the second is spoken of."""
        return 1 if self.classes is not None and len(self.classes) == 2 else reason.output

    def _cells(self, part: int) -> Any:
        axis = self.given[part]
        cells = axis.decode(self.points[part].to_numpy())
        if axis.is_categorical:
            return pd.Categorical(cells)
        return cells.round(12 - int(np.log10(np.ptp(axis.values) or 1).clip(-290)))  # as the table had them

    def _says(self, *tables: pd.DataFrame) -> Floats:
        """(tables, rows, outputs)."""
        rows = pd.concat(tables)
        points = np.column_stack([self.learned[part].encode(rows[part].values) for part in rows])
        outputs = self.scale[0] + self.scale[1] * self.surrogate.predict(points)
        outputs = outputs if self.classes is None else class_shares(outputs).clip(0, 1)
        return outputs.reshape(len(tables), len(tables[0]), -1)
