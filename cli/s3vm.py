"""`interplay s3vm`."""

from argparse import Namespace
from collections import Counter
from typing import Any

import numpy as np

from interplay.cli.console import remark, report, with_progress
from interplay.cli.tables import load
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import drain
from interplay.engines.data.writing import table_bytes


def _share(text: str) -> float | tuple[float, float]:
    low, colon, high = text.partition(":")
    try:
        return (float(low), float(high)) if colon else float(low)
    except ValueError:
        wanted = "a share such as 0.37, or an interval such as 0.3:0.4"
        raise InputError(f"--ratio takes {wanted}, not {text!r}.") from None


def _ratio(options: list[str]) -> Any:
    if options in ([], ["auto"]):
        return "auto"
    pairs = [option.rpartition("=")[::2] for option in options]
    if all(name for name, _ in pairs):
        return {name: _share(share) for name, share in pairs}
    if len(pairs) > 1:
        raise InputError("With several --ratio options, each must name its class: --ratio CLASS=R.")
    return _share(pairs[0][1])


def run(arguments: Namespace) -> None:
    r = _ratio(arguments.r)
    table, prepared = load(arguments, "classify", arguments.unlabeled)
    from interplay.engines.svm import LagrangeanS3VM  # slow to import, and a mistake should not wait for it

    model = LagrangeanS3VM(r=r, kernel=arguments.kernel, unlabeled=np.nan, random_state=arguments.seed)
    drain(with_progress(model.iter_fit(prepared.features, prepared.target)))
    if not isinstance(r, str | dict):
        remark(f"Took --ratio as the share of “{model.classes_[1]}”.")
    predictions = model.prediction_table(prepared.features)

    n_unlabeled = int(model.unlabeled_.sum())
    counts = Counter(predictions["predicted"][model.unlabeled_])
    next_rows = model.rows_to_label(prepared.features) + 1
    facts = {
        "classes": model.classes_,
        "n_labeled": len(predictions) - n_unlabeled,
        "n_unlabeled": n_unlabeled,
        "predictions": list(predictions["predicted"]),
        "label_next": next_rows,
    }
    if n_unlabeled:
        lines = [
            f"Classified {n_unlabeled:,} unlabelled rows from {facts['n_labeled']:,} labelled ones.",
            *(f"{counts[name]:>9,}  {counts[name] / n_unlabeled:6.1%}  {name}" for name in model.classes_),
            f"Rows most worth labelling next, counted from 1: {', '.join(map(str, next_rows))}.",
        ]
    else:
        lines = ["Every row has a label. Leave the unknown ones empty, or name their mark with --unlabeled."]
    if not arguments.out:
        lines.append("Add --out FILE to write your table with the predictions.")
    report(arguments, facts, lines, lambda: table_bytes(table, arguments.out, predictions))
