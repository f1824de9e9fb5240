"""Algorithm 3, as a stream of snapshots."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.core.runs import Snapshot
from interplay.engines.ranking.columns import Cube
from interplay.engines.ranking.inversion import Inverter, Solved, Solver, Surrogate, draw_starts, invert
from interplay.engines.ranking.knock_out.rounds import Round
from interplay.engines.ranking.surrogates import HeldOutFit

_PAIRS_KEPT = 250
_SHARE_OF_REST = 0.35  # of the progress bar, for a round: their number is not known ahead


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


@dataclass(frozen=True)
class Voting:
    """The settings of Algorithm 3. `rounds` is `single_round` in the thesis."""

    rounds: Callable[..., Iterator[Round]]
    solver: Solver
    executor: Executor
    n_pairs: int
    n_starts: int
    alpha: float
    epsilon: float

    def solve(self, round_: Round, rng: np.random.Generator) -> Iterator[Solved]:
        inverter = Inverter(round_.surrogate, self.solver, self.alpha, self.epsilon)
        size = self.solver.block_size(round_.surrogate)
        batches = (round_.pairs[first : first + size] for first in range(0, self.n_pairs, size))
        blocks = ((pairs, draw_starts(pairs, self.n_starts, rng)) for pairs in batches)
        with closing(self.executor.stream(invert, inverter, blocks)) as stream:
            yield from stream


class _Tally:
    """The votes of one round so far."""

    def __init__(self, round_: Round) -> None:
        self.n_pairs = 0
        self._round = round_
        self._votes, self._squares = np.zeros((2, len(round_.candidates)))

    def add(self, solved: Solved) -> None:
        ballots = self._round.ballots(solved)
        self.n_pairs += len(ballots)
        self._votes += ballots.sum(axis=0)
        self._squares += (ballots**2).sum(axis=0)

    def added_to(self, final: Floats) -> Floats:
        """The (features, 3) table of final scores and limits, with the candidates' as they now stand."""
        # One vote more of doubt, so that no votes at all is not taken for certainty.
        errors = np.sqrt(self._squares - self._votes**2 / self.n_pairs + 1)
        total, table = len(self._round.pairs), final.copy()
        table[self._round.candidates] = self._round.scores(self._votes / total, errors / total).T
        return table


def iter_votes(
    surrogate: Surrogate, X: Cube, y: Floats, voting: Voting, rng: np.random.Generator, now: RankingSnapshot
) -> Generator[RankingSnapshot, None, RankingSnapshot]:
    """Algorithm 3 for each round, continuing from the snapshot `now`. Returns the last snapshot."""
    ranked: list[int] = []
    for round_ in voting.rounds(surrogate, X, y, voting.n_pairs, rng, ranked):
        yield (before := replace(now, step="pairs", round=round_, n_rounds=now.n_rounds + 1))
        now, tally = before, _Tally(round_)
        share = (1 - before.progress) * (1 if round_.is_last else _SHARE_OF_REST)
        for solved in voting.solve(round_, rng):
            examples = ((round_, solved),) if tally.n_pairs < _PAIRS_KEPT else ()
            tally.add(solved)
            now = replace(
                now,
                step="invert",
                progress=before.progress + share * tally.n_pairs / voting.n_pairs,
                table=tally.added_to(before.table),
                n_solved=before.n_solved + tally.n_pairs,
                n_feasible=now.n_feasible + int(solved.feasible.sum()),
                examples=now.examples + examples,
            )
            yield now
        ranked.extend(round_.winners(now.scores).tolist())
        final = now.table * np.isin(np.arange(X.shape[1]), ranked)[:, None]
        yield (now := replace(now, step="rank", ranked=tuple(ranked), table=final))
    return now
