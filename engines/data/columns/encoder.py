"""The one transformer from a table's columns to features, for the first table and for later ones alike."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import fold, quoted
from interplay.engines.data.columns.kinds import Column, NumberColumn, TextColumn
from interplay.engines.data.columns.marked import MarkedTable
from interplay.engines.data.columns.prose import texts_of, weigh_words
from interplay.engines.data.columns.recognising import Finding, recognise, recognise_text
from interplay.engines.data.columns.spreading import spread, spread_names, spread_sparse
from interplay.engines.data.limits import stop_if_abandoned

Values = dict[Hashable, Any]
"""By column: its floats, categories or dates."""


class NoFeatureError(InputError):
    """Every column was left out."""


@dataclass(eq=False)
class TableEncoder:
    """Learns what kind each column is, and how its cells are written.

    keep: columns that are features as they stand, though they look like ids, day numbers or free text.
    missing: more marks of a missing cell. With "" among them, codes such as −999 are numbers unless named.
    decimal: for numbers in text, where neither the cells nor the file that they were read from tell it.
    text: whether prose becomes features too. Otherwise it is left out.
    """

    keep: Collection[Hashable] = ()
    missing: Collection[object] = ()
    decimal: str | None = None
    text: bool = False

    def fit(self, frame: pd.DataFrame) -> Self:
        self.fit_read(frame)
        return self

    def fit_read(self, frame: pd.DataFrame) -> Values:
        """Fit, and return what `read` would."""
        require_unique_names(frame)
        if not len(frame):
            raise InputError("The table has no rows of data.")
        table, is_sparse = MarkedTable(frame, self.missing, self.decimal), _is_sparse(frame)
        findings, noted = {}, defaultdict(list)
        for name in frame.columns[~is_sparse]:
            stop_if_abandoned()
            findings[name] = recognise(table[name], table, name in self.keep)
        self.text_columns_ = self._find_text(table, findings, any(is_sparse)) if self.text else []
        in_text = {kind.name for kind in self.text_columns_}
        for name, found in findings.items():
            for heading in ["Read as free text"] if name in in_text else found.notes:
                noted[heading].append(name)
        findings = {name: found for name, found in findings.items() if name not in in_text}
        self.columns_: list[Column] = [found.kind for found in findings.values() if found.kind]
        self.sparse_columns_ = list(frame.columns[is_sparse])
        self.notes_ = [f"{heading}: {quoted(names)}." for heading, names in noted.items()]
        self.left_out_ = [name for name, found in findings.items() if not found.kind]
        self.can_be_kept_ = [name for name in self.left_out_ if findings[name].can_be_kept]
        if not self.columns_ and not self.sparse_columns_ and not self.text_columns_:
            raise NoFeatureError(" ".join(["No column is left to learn from.", *self.notes_]))
        return {kind.name: findings[kind.name].values for kind in self.columns_}

    def _find_text(
        self, table: MarkedTable, findings: dict[Hashable, Finding], has_sparse: bool
    ) -> list[TextColumn]:
        """The prose; and where nothing else is left to learn from, whatever has words."""

        def among(wanted: Collection[Hashable]) -> list[TextColumn]:
            others = (name for name, found in findings.items() if not isinstance(found.kind, NumberColumn))
            kinds = (recognise_text(table[name], findings[name], name in wanted) for name in others)
            return [kind for kind in kinds if kind]

        has_others = has_sparse or any(found.kind for found in findings.values())
        return among(self.keep) or ([] if has_others else among(findings))

    def read(self, frame: pd.DataFrame) -> Values:
        """The columns in use, with their gaps. They are found by name, despite order, case and spaces."""
        table = MarkedTable(frame, self.missing, self.decimal)
        names = _match(frame, [kind.name for kind in self.columns_])
        return {
            kind.name: kind.read(table[name], table) for kind, name in zip(self.columns_, names, strict=True)
        }

    def filled(self, values: Values) -> Values:
        """Gaps among numbers and dates take the first table's median."""
        return {kind.name: kind.fill(values[kind.name]) for kind in self.columns_}

    def parts(self, values: Values) -> dict[str, Any]:
        """Floats and categories without gaps, by name. A date gives several, such as "day: weekday"."""
        filled = self.filled(values)
        return {name: part for kind in self.columns_ for name, part in kind.parts(filled[kind.name]).items()}

    def transform(self, frame: pd.DataFrame) -> Any:
        """Numbers only: a data frame, or a CSR matrix if the table, its categories or its text are sparse."""
        columns = self.encode(frame, self.read(frame))[0]
        if not self.text_columns_:
            return columns
        return sparse.hstack([sparse.csr_matrix(columns, dtype=float), self.encode_text(frame)], "csr")

    def encode_text(self, frame: pd.DataFrame, embed: Callable[[pd.Series], Any] | None = None) -> Any:
        """The free text as TF-IDF in a CSR matrix, or as the vectors that `embed` gives."""
        table, names = MarkedTable(frame, self.missing), _match(frame, [k.name for k in self.text_columns_])
        texts, length = [texts_of(table[name]) for name in names], len(names) ** 0.5
        if embed:
            return np.hstack([embed(each) for each in texts]) / length
        pairs = zip(texts, self.text_columns_, strict=True)
        return (
            sparse.hstack([weigh_words(each, kind.words, kind.idf) for each, kind in pairs], "csr") / length
        )

    def encode(self, frame: pd.DataFrame, values: Values) -> tuple[Any, list[str]]:
        """`transform` of a frame that has been read, but for its free text; and the features' names."""
        parts = self.parts(values)
        names = [*map(str, self.sparse_columns_), *spread_names(parts)]
        if not self.sparse_columns_:
            return spread(parts, len(frame)), names
        # A file of sparse rows does not mention the columns that are zero throughout.
        is_given = pd.Index(self.sparse_columns_).isin(frame.columns)
        found = _match(frame, np.array(self.sparse_columns_, object)[is_given | ~is_given.any()])
        given = frame if found == list(frame.columns) else frame[found]  # sparse columns are slow to pick
        matrix = sparse.coo_matrix(
            given.sparse.to_coo() if _is_sparse(given).all() else given.to_numpy(float)
        )
        entries = matrix.data, (matrix.row, np.flatnonzero(is_given)[matrix.col])
        whole = sparse.csr_matrix(entries, (len(frame), len(is_given)), float)
        return sparse.hstack([whole, spread_sparse(parts, len(frame))], "csr"), names


def require_unique_names(frame: pd.DataFrame) -> None:
    if not frame.columns.is_unique:
        raise InputError(f"Several columns are named {quoted(frame.columns[frame.columns.duplicated()])}.")


def _is_sparse(frame: pd.DataFrame) -> np.ndarray:
    return np.array([isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes], bool)


def _match(frame: pd.DataFrame, names: Collection[Hashable]) -> list[Hashable]:
    require_unique_names(frame)
    alike = {} if pd.Index(names).isin(frame.columns).all() else {fold(name): name for name in frame.columns}
    if absent := [name for name in names if name not in frame.columns and fold(name) not in alike]:
        raise InputError(f"The table lacks {quoted(absent)}. Its columns are {quoted(frame.columns, 40)}.")
    return [name if name in frame.columns else alike[fold(name)] for name in names]
