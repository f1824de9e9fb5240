"""The table that the ranking page works on, and what it shows at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Ints
from interplay.engines.core.runs import Snapshot
from interplay.engines.data.columns.preparing import PreparedTable
from interplay.engines.data.regression import lagged_table
from interplay.engines.data.table import Table
from interplay.engines.ranking import COBAS, MSECurves
from interplay.engines.ranking.voting import RankingSnapshot


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Any
    y: Any
    names: Sequence[str]
    target_name: str
    table: Table
    """The features and the target as a download gives them back."""
    description: str = ""
    n_true: int = 0
    """So many of the first columns are known to drive the target."""
    is_series: bool = False
    rows: Ints | None = None
    """Where the rows of X stand in the table, if it has others."""

    @classmethod
    def of(cls, X: pd.DataFrame, y: pd.Series, description: str, **facts: Any) -> "Dataset":
        return cls(X, y, list(X.columns), str(y.name), Table(pd.concat([X, y], axis=1)), description, **facts)

    @classmethod
    def of_upload(cls, table: Table, prepared: PreparedTable, n_lags: int) -> "Dataset":
        name = prepared.target_name
        if not n_lags or prepared.lags:
            notes = " ".join(prepared.notes)
            return cls(
                prepared.features,
                prepared.target,
                prepared.feature_names,
                name,
                table,
                notes,
                rows=prepared.rows,
            )
        # Rows without a target return as gaps, so that no lag reaches across one.
        series = pd.Series(prepared.target, prepared.rows, name=name).reindex(range(len(table.frame)))
        return cls.of(*lagged_table(series, n_lags), f"The earlier values of {name}.", is_series=True)

    def row_number(self, row: int) -> int:
        return 1 + (row if self.rows is None else int(self.rows[row]))

    def reduced(self, features: Sequence[str]) -> Table:
        return self.table.select([*features, self.target_name])


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene(Snapshot):
    dataset: Dataset
    votes: RankingSnapshot
    model: COBAS | None = None
    """Set once the ranking is final."""
    curves: MSECurves | None = None

    def standings(self, keep: int) -> pd.DataFrame:
        """The features, best first. `keep` selects so many; 0 leaves the choice to the model."""
        if self.model:
            frame = self.model.to_frame(self.dataset.names)
            return frame.assign(selected=frame["rank"] <= keep) if keep else frame
        order = np.argsort(-self.votes.scores, kind="stable")
        columns = {"feature": np.array(self.dataset.names, object)[order], "score": self.votes.scores[order]}
        return pd.DataFrame({"rank": np.arange(len(order)) + 1, **columns, "low": np.nan, "high": np.nan})
