"""Algorithm 3, as a stream of snapshots."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils import gen_batches

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.core.runs import Snapshot
from interplay.engines.ranking.inversion import Inverter, Solved, Solver, Surrogate, draw_starts, invert
from interplay.engines.ranking.rounds import Round
from interplay.engines.ranking.surrogates import HeldOutFit

_PAIRS_KEPT = 250


@dataclass(frozen=True, kw_only=True, eq=False)
class RankingSnapshot(Snapshot):
    """`step` is "start", "validate", "train", "pairs", "invert", "rank" or "done"."""

    scores: Floats
    intervals: Floats
    """(features, 2): 95% limits for the draw of the pairs."""
    ranked: tuple[int, ...] = ()
    """The features whose scores are final."""
    held_out: HeldOutFit | None = None
    round: Round | None = None
    n_rounds: int = 0
    n_solved: int = 0
    n_feasible: int = 0
    examples: tuple[tuple[Round, Solved], ...] = ()
    """The first blocks of each round."""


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
        batches = gen_batches(self.n_pairs, self.solver.block_size(round_.surrogate))
        blocks = (
            (round_.pairs[batch], draw_starts(round_.pairs[batch], self.n_starts, rng)) for batch in batches
        )
        with closing(self.executor.stream(invert, inverter, blocks)) as stream:
            yield from stream


def iter_votes(
    surrogate: Surrogate, X: Floats, y: Floats, voting: Voting, rng: np.random.Generator, now: RankingSnapshot
) -> Generator[RankingSnapshot, None, RankingSnapshot]:
    """Algorithm 3 for each round, continuing from the snapshot `now`. Returns the last snapshot."""
    ranked: list[int] = []
    table = np.zeros((3, X.shape[1]))
    for round_ in voting.rounds(surrogate, X, y, voting.n_pairs, rng, ranked):
        yield (now := replace(now, step="pairs", round=round_, n_rounds=now.n_rounds + 1))
        columns, standing = round_.surrogate.columns, np.isin(round_.surrogate.columns, round_.candidates)
        votes, squares, n_done = np.zeros(len(columns)), np.zeros(len(columns)), 0
        began, share = now.progress, (1 - now.progress) * (1 if round_.is_last else 0.35)
        for solved in voting.solve(round_, rng):
            ballots = round_.ballots(solved)
            votes, squares = votes + ballots.sum(axis=0), squares + (ballots**2).sum(axis=0)
            n_done += len(ballots)
            errors = np.sqrt(np.maximum(squares - votes**2 / n_done, 0) + 1)
            table = table.copy()
            table[:, columns[standing]] = round_.scores(votes / voting.n_pairs, errors / voting.n_pairs)[
                :, standing
            ]
            now = replace(
                now,
                step="invert",
                progress=began + share * n_done / voting.n_pairs,
                scores=table[0],
                intervals=table[1:].T,
                n_solved=now.n_solved + len(ballots),
                n_feasible=now.n_feasible + int(solved.feasible.sum()),
                examples=now.examples + ((round_, solved),) * (n_done - len(ballots) < _PAIRS_KEPT),
            )
            yield now
        ranked.extend(round_.winners(table[0]).tolist())
        table = table * np.isin(np.arange(X.shape[1]), ranked)
        yield (now := replace(now, step="rank", ranked=tuple(ranked), scores=table[0], intervals=table[1:].T))
    return now
