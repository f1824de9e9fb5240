"""`interplay predict`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from typing import Any

from interplay.cli.console import report
from interplay.cli.tables import read
from interplay.engines.data.writing import table_bytes


def class_counts(predicted: Iterable[Any], classes: Iterable[Any]) -> list[str]:
    counts = Counter(predicted)
    return [f"{counts[name]:>9,}  {counts[name] / counts.total():6.1%}  {name}" for name in classes]


def run(arguments: Namespace) -> None:
    from interplay.engines.svm import load_model  # slow to import, and `interplay s3vm` imports this module

    model, table = load_model(arguments.model, arguments.embed), read(arguments)
    predictions = model.prediction_table(table.frame)[["predicted", "probability"]]
    facts = {
        "classes": model.classes_,
        "predictions": list(predictions["predicted"]),
        "probabilities": list(predictions["probability"]),
    }
    lines = [
        f"Classified {len(predictions):,} rows.",
        *class_counts(predictions["predicted"], model.classes_),
    ]
    if not arguments.out:
        lines.append("Add --out FILE to write your table with the predictions.")
    report(arguments, facts, lines, lambda: table_bytes(table, arguments.out, predictions))
