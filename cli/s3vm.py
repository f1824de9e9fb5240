"""`interplay s3vm`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from interplay.cli.console import remark, report, with_progress
from interplay.cli.predict import class_counts
from interplay.cli.tables import load
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import drain
from interplay.engines.data.files import write_file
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
    table, prepared = load(arguments, "label", arguments.unlabeled)
    if pd.isna(prepared.target).all():
        raise InputError(
            f"The column “{prepared.target_name}” holds no labels. `interplay serve` helps to give some."
        )
    # Slow to import, and a mistake should not wait for them.
    from interplay.engines.svm import TableClassifier
    from interplay.engines.svm.tables.features import Features

    features = Features.of(prepared.columns, prepared.encoder, prepared.features, arguments.embed)
    if embed := features.reader.embed:
        remark(f"Read the free text with the sentence model “{embed}”.")
    elif arguments.embed:
        remark("No column is free text, so --embed was not used.")
    model = TableClassifier(
        embed, r=r, kernel=arguments.kernel, unlabeled=np.nan, random_state=arguments.seed
    )
    drain(with_progress(model.iter_fit(features, prepared.target)))
    if not isinstance(r, str | dict):
        remark(f"Took --ratio as the share of “{model.classes_[1]}”.")
    predictions, evidence = model.prediction_table(features), model.evidence_

    next_rows = predictions["label next"].dropna().sort_values().index.to_numpy() + 1
    facts = {
        "classes": model.classes_,
        "n_labeled": evidence.n_labeled,
        "n_unlabeled": evidence.n_unlabeled,
        "predictions": list(predictions["predicted"]),
        "label_next": next_rows,
        "verdict": evidence.verdict,
        "error": evidence.error,
        "error_interval": evidence.interval,
        "supervised_error": evidence.supervised_error,
    }
    if evidence.n_unlabeled:
        lines = [
            f"Classified {evidence.n_unlabeled:,} unlabelled rows from {evidence.n_labeled:,} labelled ones.",
            *class_counts(predictions["predicted"][model.unlabeled_], model.classes_),
            f"Rows most worth labelling next, counted from 1: {', '.join(map(str, next_rows))}.",
            evidence.verdict,
        ]
    else:
        lines = ["Every row has a label. Leave the unknown ones empty, or name their mark with --unlabeled."]
    lines.append(evidence.estimate)
    if not arguments.out:
        lines.append("Add --out FILE to write your table with the predictions.")
    try:
        if arguments.save:
            model.save(arguments.save)
        if arguments.report:
            from interplay.dashboard.components.model_report import report_bytes

            write_file(
                arguments.report, report_bytes(model, table.frame, predictions, Path(arguments.file).name)
            )
    finally:
        report(arguments, facts, lines, lambda: table_bytes(table, arguments.out, predictions))
