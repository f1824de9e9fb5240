"""The optimisation problem of one pair, as a table and as a Pyomo model."""

from typing import Any, NamedTuple

import numpy as np

from interplay.dashboard.components.text_table import TextTable
from interplay.dashboard.pages.ranking.scene import Scene
from interplay.engines.core.errors import InputError
from interplay.engines.ranking.inversion import PENALTY, Solved
from interplay.engines.ranking.pyomo_export import pyomo_script


class _Example(NamedTuple):
    surrogate: Any
    """A `RadialSurrogate`, the only kind that the page trains."""
    solved: Solved
    pair: int


def _example(scene: Scene, feature: str) -> _Example | None:
    """The first pair that changed this feature, or the best feature if none is named; else any pair."""
    names, examples, owners = scene.dataset.names, scene.votes.examples, scene.votes.reader.owners
    column = names.index(feature) if feature in names else scene.votes.scores.argmax()
    for round_, solved in examples:
        used = solved.changed[:, :, owners[round_.surrogate.columns] == column].any(axis=(1, 2))
        if used.any():
            return _Example(round_.surrogate, solved, int(used.argmax()))
    return next((_Example(round_.surrogate, solved, 0) for round_, solved in examples), None)


def model_file(scene: Scene, feature: str, alpha: float) -> bytes:
    if (example := _example(scene, feature)) is None:
        raise InputError("No pair has been solved yet.")
    return pyomo_script(example.surrogate, example.solved.pairs, example.pair, alpha).encode()


def show_model(table: TextTable, scene: Scene, feature: str, alpha: float) -> None:
    """State one pair's problem and its data, with the features that its solution changed on top."""
    if (example := _example(scene, feature)) is None:
        table.param.update(note="The model of one pair follows the first vote.", columns=[], rows=[])
        return
    surrogate, solved, pair = example
    pairs, start = solved.pairs, solved.changed[pair].any(axis=1).argmax()
    changed = solved.changed[pair, start]
    numbers = np.column_stack([pairs.lower[pair], pairs.upper[pair], pairs.origins[pair]])
    units = f"{len(surrogate.weights)} {'Gaussian' if surrogate.sigma is None else 'multiquadric'} units"
    table.param.update(
        note=f"min Σ (1 − exp(−{alpha:g} zᵢ)) + {PENALTY / 2:,.0f} r²\n"
        f"s.t. F(x) − r = {pairs.targets[pair]:.4f},  |xᵢ − xᵖᵢ| ≤ (uᵢ − lᵢ) zᵢ,  l ≤ x ≤ u\n"
        f"F has {units}{'' if surrogate.trend is None else ' and a trend'}. Features are scaled to [0, 1].",
        columns=["Feature", "l", "u", "xᵖ", "x*"],
        rows=[
            [
                scene.votes.part_names[surrogate.columns[i]],
                *(f"{number:.3f}" for number in numbers[i]),
                f"{solved.ends[pair, start, i]:.3f}" if changed[i] else "=",
            ]
            for i in np.argsort(~changed, kind="stable")
        ],
    )
