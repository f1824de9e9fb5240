"""Algorithm 3 of the thesis. Its `Rounds` are the policy: the thesis's one, or our knock-out."""

from collections.abc import Callable, Generator, Iterator

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.inversion import Inverter, Pairs, Solved, sparsest_changes
from interplay.engines.ranking.voting import RankingSnapshot, Round, Rounds, Tally


def algorithm3(
    rounds: Rounds, invert_all: Callable[[Round], Iterator[Solved]], now: RankingSnapshot
) -> Generator[RankingSnapshot, None, RankingSnapshot]:
    """Invert F for M pairs, and count how often each feature had to change. Returns the last snapshot."""
    for round_ in rounds:  # draws the pairs (xᵖ, y^q)
        tally = Tally(round_, now)
        yield tally.now
        for solved in invert_all(round_):  # `invert`, on threads or on Spark
            yield tally.add(solved)  # (3.11), (3.12)
        winners = round_.winners(tally.now.part_scores)
        rounds.ranked += winners.tolist()
        now = tally.close(winners)
        yield now
    return now


def invert(inverter: Inverter, block: tuple[Pairs, Floats]) -> Iterator[Solved]:
    """The body of its loop over pairs, which workers run on a block of pairs and their starts."""
    pairs, starts = block
    minima = inverter.minima(pairs, starts)  # (3.8)
    quasi_feasible = inverter.misses(pairs, minima) <= inverter.epsilon  # X̄ (3.9)
    changed = sparsest_changes(pairs, minima, quasi_feasible)  # X̂ (3.10)
    yield Solved(pairs, minima, changed, quasi_feasible.max(axis=1))
