"""Tasks of many classes with a few labels each: sentence vectors, images and speech."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks.harness import RESULTS, Bench
from benchmarks.s3vm_tasks import stored
from interplay.engines.data.sentences import sentence_model

SENTENCE_MODEL = "Xenova/all-MiniLM-L6-v2"
RAREST = 0.15
"""Among uneven classes, the size of the smallest against the largest."""


@cache
def _corpus(name):
    """The texts' table and their vectors, which are encoded once and kept."""
    table, path = pd.read_csv(Bench.data(f"text/{name}.csv.gz")), RESULTS / f"{name}.npy"
    if name == "ag_news":  # its texts are long
        table = table.iloc[np.sort(np.random.default_rng(0).permutation(len(table))[:1500])]
    if not path.exists():
        np.save(path, sentence_model(SENTENCE_MODEL)(table["text"]))
    return table, np.load(path)


def _coded(X, y):
    return X, np.unique(y, return_inverse=True)[1]


def domain(position):
    """The 15 intents of one of clinc150's ten domains, which are much alike."""
    table, X = _corpus("clinc150")
    rows = (table["domain"] == sorted(set(table["domain"]))[position]).to_numpy()
    return _coded(X[rows], table["label"][rows])


def intents(name, n_classes, seed=0):
    """Some classes of a corpus, drawn at random."""
    table, X = _corpus(name)
    chosen = np.random.default_rng(seed).permutation(sorted(set(table["label"])))[:n_classes]
    rows = table["label"].isin(chosen).to_numpy()
    return _coded(X[rows], table["label"][rows])


def pictures(name, n_rows=None, n_classes=None, seed=0):
    X, y = _coded(*(datasets.load_digits(return_X_y=True) if name == "digits" else stored(name)))
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero(np.isin(y, rng.permutation(y.max() + 1)[:n_classes])))[:n_rows]
    return _coded(X[rows].astype(np.float32), y[rows])


def thinned(X, y, seed=0):
    """Uneven classes: their sizes fall in a geometric series."""
    rng = np.random.default_rng(seed)
    kept = rng.permutation(np.geomspace(1, RAREST, y.max() + 1))
    members = [rng.permutation(np.flatnonzero(y == code)) for code in range(len(kept))]
    rows = np.concatenate([own[: round(part * len(own))] for own, part in zip(members, kept, strict=True)])
    return X[rows], y[rows]


def label_each(y, n_labels, seed):
    """Codes for so many rows of each class, and −1 for the others."""
    order = np.random.default_rng(seed).permutation(len(y))
    ranks = pd.Series(y[order], order).groupby(y[order]).cumcount().sort_index()
    return np.where(ranks < n_labels, y, -1)
