"""The ranking page's figures, and its words."""

import numpy as np
import pandas as pd

from interplay.dashboard.components.chart import Chart
from interplay.dashboard.components.figures import BLUE, GREEN, ORANGE, RED
from interplay.dashboard.components.names import short_names
from interplay.dashboard.components.text_table import TextTable
from interplay.dashboard.live.view import Key, Reading, View
from interplay.dashboard.pages.ranking.charts import (
    MAX_BARS,
    SELECTION,
    curves_chart,
    fit_chart,
    step_chart,
)
from interplay.dashboard.pages.ranking.pair_model import show_model
from interplay.dashboard.pages.ranking.picture import Picture
from interplay.dashboard.pages.ranking.scene import Dataset, Scene
from interplay.dashboard.pages.ranking.settings import RankingSettings
from interplay.engines.ranking import COBAS, selection_index
from interplay.engines.ranking.cobas import WEAK_FIT
from interplay.engines.ranking.columns import tell_move
from interplay.engines.ranking.evaluation.rivals import RIVALS

_WRAPPED = "td:nth-child(2), th:nth-child(2) { text-align: left; white-space: pre-line }"
_SCORE_LABEL = "Score: standard deviations of the target"
_LIVE_KEYS = Key("score is final", BLUE), Key("collecting votes", ORANGE)
_FINAL_KEYS = tuple(Key(*entry) for entry in SELECTION.items())
_BEFORE_VOTING = {
    "start": "Testing the surrogate on held-out rows…",
    "validate": "Training the surrogate…",
    "train": "Drawing pairs…",
}


def _reasons(model: COBAS, data: Dataset, feature: str) -> list[list[str]]:
    column = feature if isinstance(data.X, pd.DataFrame) else data.names.index(feature)
    return [
        [
            str(data.row_number(solved.row)),
            solved.change.replace("; ", "\n"),
            tell_move(solved.prediction, solved.target),
        ]
        for solved in model.inversions(column, limit=12).itertuples()
    ]


class RankingView(View):
    def __init__(self, app: RankingSettings) -> None:
        self._app = app
        self._bars = Picture(lambda feature: setattr(app, "feature", feature))
        self._curves = Chart(curves_chart, legend_cols=3)
        self._fit, self._step = Chart(fit_chart), Chart(step_chart)
        self._table = TextTable(stylesheets=[_WRAPPED])
        self._model = TextTable()
        self._shown: tuple[object, ...] = ()
        self._standings = pd.DataFrame()
        self.picture = self._bars.figure
        self.panels = [
            {"MSE curves": self._curves, "Surrogate fit": self._fit},
            {"Reasons": self._table, "Model": self._model, "Cost of a change": self._step},
        ]

    def paint(self, snapshot: Scene) -> Reading:
        # The bars stand still while the curves come in.
        if (shown := (snapshot.votes, self._app.keep, self._app.feature)) != self._shown:
            self._shown, self._standings = shown, snapshot.standings(self._app.keep)
            self._show_ranking(snapshot)
        self._curves.show(snapshot.curves, ("COBAS", *RIVALS))
        self._fit.show(snapshot.votes.held_out)
        self._step.show(self._app.alpha)
        show_model(self._model, snapshot, self._app.feature, self._app.alpha)
        legend = [*(_FINAL_KEYS if snapshot.model else _LIVE_KEYS)]
        if self._standings["low"].notna().any():
            legend.append(Key("95% interval", RED, "line"))
        if snapshot.dataset.n_true:
            legend.append(Key("true feature", GREEN, "triangle"))
        return Reading(_verdict(snapshot, self._standings), _figures(snapshot), legend, _caption(snapshot))

    def _show_ranking(self, scene: Scene) -> None:
        data, standings = scene.dataset, self._standings
        picked = self._app.feature if self._app.feature in data.names else standings["feature"][0]
        best = standings.head(MAX_BARS)
        if scene.model:
            colours = np.where(best["selected"], *SELECTION.values()).tolist()
        else:
            final = {data.names[feature] for feature in scene.votes.ranked}
            colours = [BLUE if name in final else ORANGE for name in best["feature"]]
        self._bars.show(best, colours, data.names[: data.n_true], picked if scene.model else "")
        self.picture.xaxis.axis_label = _SCORE_LABEL if self._app.knock_out else "Votes a pair"
        self._show_reasons(scene, picked)

    def _show_reasons(self, scene: Scene, feature: str) -> None:
        rows = _reasons(scene.model, scene.dataset, feature) if scene.model else []
        note = f"Inversions that used {feature}." if rows else f"No inversion needed {feature}."
        self._table.param.update(
            rows=rows,
            columns=["Row", "Change", "Prediction"] if rows else [],
            note=note if scene.model else "The reasons follow the last vote.",
            prompt="Click another bar." if scene.model else "",
        )


def _figures(scene: Scene) -> dict[str, str]:
    votes, model, true = scene.votes, scene.model, range(scene.dataset.n_true)
    figures = {
        "Held-out R²": f"{votes.held_out.r2:.3f}" if votes.held_out else "–",
        "Pairs solved": f"{votes.n_solved:,}",
        "Quasi-feasible": f"{votes.n_feasible / votes.n_solved:.0%}" if votes.n_solved else "–",
        "Rounds": str(votes.n_rounds),
    }
    if true:
        figures["Index (3.15)"] = (
            f"{selection_index(model.ranking_, true):.0f}" if model and model.has_ranking_ else "–"
        )
    return figures


def _verdict(scene: Scene, standings: pd.DataFrame) -> str:
    votes, model = scene.votes, scene.model
    if model is None:
        if votes.round is None:
            return _BEFORE_VOTING[votes.step]
        count = len(votes.round.candidates)
        return f"Round {votes.n_rounds}: {count} {'features compete' if count > 1 else 'feature stands'}"
    if not model.has_signal_:
        return "No signal: the surrogate predicts nothing, so ignore these bars"
    if not votes.n_feasible:
        return "No pair came within ε of its target, so nobody voted"
    if model.held_out_r2_ < WEAK_FIT:
        return "The surrogate explains little, and these bars cover only that little"
    [name] = short_names([scene.dataset.target_name], 30).values()
    return f"{standings['selected'].sum()} of {len(standings):,} features selected to predict {name}"


def _caption(scene: Scene) -> str:
    data, n_rows = scene.dataset, len(scene.dataset.y)
    sentences = [data.description]
    if len(data.names) > MAX_BARS:
        sentences.append(f"The best {MAX_BARS} are shown.")
    if scene.model and scene.model.n_rows_used_ < n_rows:
        sentences.append(f"Ranked on {scene.model.n_rows_used_:,} of {n_rows:,} rows.")
    if scene.curves and scene.curves.n_rows < n_rows:
        which = "the last" if data.is_series else "a sample of"
        sentences.append(f"The MSE curves use {which} {scene.curves.n_rows:,} rows.")
    return " ".join(sentences).strip()
