"""`interplay rank`."""

from argparse import Namespace
from typing import Any

import pandas as pd

from interplay.cli.console import remark, report, with_progress
from interplay.cli.tables import load
from interplay.engines.core.runs import drain
from interplay.engines.data.writing import table_bytes


def run(arguments: Namespace) -> None:
    _, prepared = load(arguments, "rank", group=arguments.group, order=arguments.order, lags=arguments.lags)
    from interplay.engines.ranking import COBAS  # slow to import, and a mistake should not wait for it

    model = COBAS(
        solver=arguments.solver, n_jobs=arguments.n_jobs, spark=arguments.spark, random_state=arguments.seed
    )
    target = pd.Categorical(prepared.target) if arguments.classes else prepared.target
    drain(with_progress(model.iter_fit(prepared.features, target, prepared.groups, prepared.order)))
    for note in model.notes_:
        remark(note)
    if len(prepared.feature_names) == 1 and prepared.features.dtypes.iloc[0].kind == "M":
        remark("To rank the target's earlier values instead of its date, add --lags K.")
    ranking = model.to_frame(names=prepared.feature_names)
    ranked = ranking.dropna(subset="rank")
    facts = {
        "target": prepared.target_name,
        "ranking": list(ranked["feature"]),
        "scores": list(ranked["score"]),
        "selected": list(ranking["feature"][ranking["selected"]]),
        "part_scores": model.part_scores_.to_dict(),
        "has_signal": model.has_signal_,
        "held_out_r2": model.held_out_r2_,
        "held_out_auc": model.held_out_auc_,
        "verdict": model.verdict_,
    }
    lines = [model.verdict_]
    if model.has_ranking_:
        lines += ["", "rank  score  95% interval   column (* suggested)", *map(_line, ranked.itertuples())]
    if model.part_scores_.any():
        lines += ["", "      score  part of a column"]
        lines += [f"      {score:5.3f}  {part}" for part, score in model.part_scores_.items()]
    report(arguments, facts, lines, lambda: table_bytes(ranking, arguments.out))


def _line(row: Any) -> str:
    mark = "*" if row.selected else " "
    return f"{row.rank:>4}  {row.score:5.3f}  {row.low:5.3f}–{row.high:5.3f}  {mark} {row.feature}"
