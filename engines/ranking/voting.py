"""A round of voting: its pairs, and the count of its votes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.runs import Snapshot
from interplay.engines.ranking.columns import Cube
from interplay.engines.ranking.inversion import Pairs, Solved, Surrogate
from interplay.engines.ranking.surrogates import HeldOutFit

_PAIRS_KEPT = 250
_SHARE_OF_REST = 0.35  # of the progress bar, for a round: their number is not known ahead


@dataclass(frozen=True, eq=False)
class Round:
    """The thesis's single round: every feature stands, and each minimum in X̂ is a vote (3.12)."""

    surrogate: Surrogate
    unit: float
    """One unit of this surrogate's output, in standard deviations of the target."""
    candidates: Ints
    pairs: Pairs
    is_last: bool

    def ballots(self, solved: Solved) -> Floats:
        """(pairs, candidates): what each pair gives to each of them."""
        return solved.changed[:, :, self.surrogate.columns.searchsorted(self.candidates)].sum(1, dtype=float)

    def scores(self, votes: Floats, errors: Floats) -> Floats:
        """Rows of scores, lower and upper 95% limits, from the votes a pair and their standard errors."""
        return np.maximum(votes + np.outer([0, -1.96, 1.96], errors), 0)

    def winners(self, scores: Floats) -> Ints:
        """The candidates that keep this round's scores and stand no more, best first."""
        ordered = self.candidates[np.argsort(-scores[self.candidates], kind="stable")]
        return ordered if self.is_last else ordered[scores[ordered] ** 2 >= scores[ordered[0]] ** 2 / 2]


def two_rows(n_rows: int, n_pairs: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    p = rng.integers(n_rows, size=n_pairs)
    return p, (p + rng.integers(1, n_rows, size=n_pairs)) % n_rows


@dataclass(eq=False)
class Rounds:
    """The policy of Algorithm 3: which rounds are held, and with what pairs. The thesis holds one."""

    surrogate: Surrogate
    X: Cube
    y: Floats
    n_pairs: int
    rng: np.random.Generator
    ranked: list[int] = field(default_factory=list)
    """The features whose scores are final. Algorithm 3 adds each round's winners."""

    def __iter__(self) -> Iterator[Round]:
        """From row p to the label of another row q, anywhere in the data's box."""
        columns = self.surrogate.columns
        points, (p, q) = self.X[:, columns], two_rows(len(self.y), self.n_pairs, self.rng)
        box = (np.tile(bound, (self.n_pairs, 1)) for bound in (points.min(axis=0), points.max(axis=0)))
        yield Round(self.surrogate, 1.0, columns, Pairs(p, points[p], self.y[q], *box), is_last=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class RankingSnapshot(Snapshot):
    """`step` is "start", "validate", "train", "pairs", "invert", "rank" or "done"."""

    table: Floats
    """(features, 3): each score, and its 95% limits for the draw of the pairs."""
    ranked: tuple[int, ...] = ()
    """The features whose scores are final."""
    held_out: HeldOutFit | None = None
    round: Round | None = None
    n_rounds: int = 0
    n_solved: int = 0
    n_feasible: int = 0
    examples: tuple[tuple[Round, Solved], ...] = ()
    """The first blocks of each round."""

    @property
    def scores(self) -> Floats:
        return self.table[:, 0]

    @property
    def intervals(self) -> Floats:
        return self.table[:, 1:]


class Tally:
    """The votes of one round. `now` is the snapshot that shows them, after those of the earlier rounds."""

    def __init__(self, round_: Round, earlier: RankingSnapshot) -> None:
        self.now = self._opening = replace(earlier, step="pairs", round=round_, n_rounds=earlier.n_rounds + 1)
        self._round, self._n_pairs = round_, 0
        self._votes, self._squares = np.zeros((2, len(round_.candidates)))

    def add(self, solved: Solved) -> RankingSnapshot:
        round_, opening, total = self._round, self._opening, len(self._round.pairs)
        examples = self.now.examples + (((round_, solved),) if self._n_pairs < _PAIRS_KEPT else ())
        ballots = round_.ballots(solved)
        self._n_pairs += len(ballots)
        self._votes += ballots.sum(axis=0)
        self._squares += (ballots**2).sum(axis=0)
        # One vote more of doubt, so that no votes at all is not taken for certainty.
        errors, table = np.sqrt(self._squares - self._votes**2 / self._n_pairs + 1), opening.table.copy()
        table[round_.candidates] = round_.scores(self._votes / total, errors / total).T
        share = (1 - opening.progress) * (1 if round_.is_last else _SHARE_OF_REST)
        self.now = replace(
            opening, step="invert", progress=opening.progress + share * self._n_pairs / total, table=table,
            n_solved=opening.n_solved + self._n_pairs, examples=examples,
            n_feasible=self.now.n_feasible + int(solved.feasible.sum()),
        )  # fmt: skip
        return self.now

    def close(self, ranked: list[int]) -> RankingSnapshot:
        """Only the ranked features keep their scores."""
        is_final = np.isin(np.arange(len(self.now.table)), ranked)
        return replace(self.now, step="rank", ranked=tuple(ranked), table=self.now.table * is_final[:, None])
