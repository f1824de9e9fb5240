"""`interplay rank`."""

from argparse import Namespace

from interplay.cli.console import report, with_progress
from interplay.cli.tables import load
from interplay.engines.core.runs import drain
from interplay.engines.data.writing import table_bytes


def run(arguments: Namespace) -> None:
    _, prepared = load(arguments, "rank")
    from interplay.engines.ranking import COBAS  # slow to import, and a mistake should not wait for it

    model = COBAS(
        solver=arguments.solver, n_jobs=arguments.n_jobs, spark=arguments.spark, random_state=arguments.seed
    )
    drain(with_progress(model.iter_fit(prepared.features, prepared.target)))
    ranking = model.to_frame(names=prepared.feature_names)
    facts = {
        "target": prepared.target_name,
        "ranking": list(ranking["feature"]),
        "scores": list(ranking["score"]),
        "selected": list(ranking["feature"][ranking["selected"]]),
        "has_signal": model.has_signal_,
        "held_out_r2": model.held_out_r2_,
        "verdict": model.verdict_,
    }
    rows = [
        f"{row.rank:>4}  {row.score:5.3f}  {row.low:5.3f}–{row.high:5.3f}  "
        f"{'*' if row.selected else ' '} {row.feature}"
        for row in ranking.itertuples()
    ]
    lines = [model.verdict_, "", "rank  score  interval       column (* suggested)", *rows]
    report(arguments, facts, lines, lambda: table_bytes(ranking, arguments.out))
