"""Algorithm 3 of the thesis. Its `Rounds` are the policy: the thesis's one, or our knock-out."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.ranking.inversion import Inverter, Pairs, Solved, Solver, draw_starts, sparsest_changes
from interplay.engines.ranking.voting import RankingSnapshot, Round, Rounds, Tally


def algorithm3(
    rounds: Rounds, workers: "Workers", now: RankingSnapshot
) -> Generator[RankingSnapshot, None, RankingSnapshot]:
    """Invert F for M pairs, and count how often each feature had to change. Returns the last snapshot."""
    for round_ in rounds:  # draws the pairs (xᵖ, y^q)
        tally = Tally(round_, now)
        yield tally.now
        for solved in workers.invert_all(round_, rounds.rng):
            yield tally.add(solved)  # (3.11), (3.12)
        rounds.ranked += round_.winners(tally.now.scores).tolist()
        now = tally.close(rounds.ranked)
        yield now
    return now


def invert(inverter: Inverter, block: tuple[Pairs, Floats]) -> Iterator[Solved]:
    """The body of its loop over pairs, which workers run on a block of pairs and their starts."""
    pairs, starts = block
    minima = inverter.minima(pairs, starts)  # (3.8)
    quasi_feasible = inverter.misses(pairs, minima) <= inverter.epsilon  # X̄ (3.9)
    changed = sparsest_changes(pairs, minima, quasi_feasible)  # X̂ (3.10)
    yield Solved(pairs, minima, changed, quasi_feasible.max(axis=1))


@dataclass(frozen=True)
class Workers:
    """Where and how the pairs are solved."""

    executor: Executor
    solver: Solver
    n_starts: int
    alpha: float
    epsilon: float

    def invert_all(self, round_: Round, rng: np.random.Generator) -> Iterator[Solved]:
        inverter = Inverter(round_.surrogate, self.solver, self.alpha, self.epsilon)
        size = self.solver.block_size(round_.surrogate)
        batches = (round_.pairs[first : first + size] for first in range(0, len(round_.pairs), size))
        blocks = ((pairs, draw_starts(pairs, self.n_starts, rng)) for pairs in batches)
        with closing(self.executor.stream(invert, inverter, blocks)) as stream:
            yield from stream
