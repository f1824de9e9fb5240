"""Writes the pickles in this folder. Run it under version 0.2.0, whose answers it stores too."""

import gzip
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from interplay.engines import ranking, svm

FOLDER = Path(__file__).parent


def tables():
    """Rows of three classes, their labels with most hidden as −1, and a number to explain."""
    rng = np.random.RandomState(0)
    classes = np.arange(36) % 3
    rows = rng.normal(size=(36, 3)) + 3 * np.eye(3)[classes]
    return (
        pd.DataFrame(rows, columns=list("abc")),
        np.where(np.arange(36) < 21, classes, -1),
        rows @ [3, 1, 0],
    )


def answers(model):
    X, labels, _ = tables()
    if hasattr(model, "ranking_"):
        reasons = [model.inversions(0)] if hasattr(model, "inversions") else []
        return [model.to_frame(), model.transform(X.to_numpy()), *reasons]
    table = [model.prediction_table(X), model.score(X, labels)] if hasattr(model, "transduction_") else []
    return [model.predict(X + 0.5), model.decision_function(X + 0.5), *table]


def as_lists(answer):
    """Plain values, so that the file holds no frame of one version of pandas."""
    return pd.DataFrame(np.atleast_1d(answer)).astype(object).where(pd.notna, "").to_numpy().tolist()


def fitted():
    X, labels, y = tables()
    two = np.where(labels == 0, 2, labels)
    models = {
        "default": svm.LagrangeanS3VM(r=0.5).fit(X, two),
        "three classes": svm.LagrangeanS3VM().fit(X, labels),
        "thesis": svm.LagrangeanS3VM.thesis().fit(X, two),
        "large": svm.LagrangeanS3VM(max_gram_rows=20).fit(X, labels),
        "large linear": svm.LagrangeanS3VM(kernel="linear", max_gram_rows=20).fit(X, two),
        "pipeline": make_pipeline(ranking.Pearson(2), svm.LagrangeanS3VM()).fit(X, labels),
    }
    for rival in (svm.S3VMLight, svm.QNS3VM, svm.BranchAndBoundS3VM):
        models[rival.__name__] = rival().fit(X, two)
    for lecture in (svm.MarginSVM, svm.ProximalSVM, svm.TwinSVM, svm.NewtonTwinSVM):
        for kernel in ("linear", "rbf"):
            models[f"{lecture.__name__} {kernel}"] = lecture(kernel).fit(
                X, labels if kernel == "rbf" else two
            )
    for surrogate in ("gp", "svr", LinearRegression()):
        models[f"COBAS {surrogate}"] = ranking.COBAS(surrogate=surrogate, n_pairs=4).fit(X.to_numpy(), y)
    models["COBAS thesis"] = ranking.COBAS.thesis(n_pairs=4).fit(X.to_numpy(), y)
    for rival in (ranking.RReliefF, ranking.MutualInformation, ranking.Pearson, ranking.RecursiveElimination):
        models[rival.__name__] = rival().fit(X.to_numpy(), y)
    return models


if __name__ == "__main__":
    stored = {name: (model, list(map(as_lists, answers(model)))) for name, model in fitted().items()}
    X, _, y = tables()
    curves = ranking.mse_curves(X, y, {"Pearson": ranking.Pearson()}, n_splits=2)
    stored["curves"] = curves, curves.band("Pearson")[0].tolist()
    (FOLDER / "0.2.0.pickle.gz").write_bytes(gzip.compress(pickle.dumps(stored), mtime=0))
    joblib.dump(stored, FOLDER / "0.2.0.joblib", compress=9)
