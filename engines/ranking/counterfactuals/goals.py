"""What the model should say: a class, a value or a range, each with a margin."""

from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import fold, quoted

_ODDS = 55 / 45  # of the class against the next likeliest
_MARGIN, _TOLERANCE = 0.01, 0.05  # in standard deviations of the predictions


class ClassGoal:
    def __init__(self, model: Any, target: Any) -> None:
        classes = list(model.classes_)
        alike = [c for c in classes if c == target] or [c for c in classes if fold(c) == fold(target)]
        if len(alike) != 1:
            raise InputError(f"The target must be one of the classes {quoted(classes, 20)}, not {target!r}.")
        self._model, self._class, self._place = model, alike[0], classes.index(alike[0])
        self.is_strict = False
        """Whether to ask `predict` of every row too. A model need not predict its likeliest class."""

    def judge(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        """Each row's shortfall, at most 0 if it reaches the goal with its margin, and its probability."""
        model, chances = self._model, np.full(len(rows), np.nan)
        if hasattr(model, "predict_proba"):  # logarithms show the way where the class is still very unlikely
            probabilities = np.asarray(model.predict_proba(rows))
            scores, chances = np.log(probabilities + 1e-3), probabilities[:, self._place]
        elif hasattr(model, "decision_function"):
            scores = model.decision_function(rows)
            scores = np.c_[0 * scores, scores] if scores.ndim == 1 else scores
        else:
            scores = 1.0 * (np.asarray(model.predict(rows))[:, None] == model.classes_)
        shortfall = (
            np.log(_ODDS) - scores[:, self._place] + np.delete(scores, self._place, axis=1).max(axis=1)
        )
        if self.is_strict:
            shortfall = np.where(self.is_met(rows), shortfall, np.logaddexp(0, shortfall))
        return shortfall, chances

    def is_met(self, rows: pd.DataFrame) -> np.ndarray:
        return np.asarray(self._model.predict(rows)) == self._class

    def report(self, chances: Floats) -> dict[str, Any]:
        return {"prediction": [self._class] * len(chances), "probability": chances}


class NumberGoal:
    def __init__(self, model: Any, target: Any, X: pd.DataFrame, row: pd.DataFrame) -> None:
        try:
            low, high = (target, target) if np.ndim(target) == 0 else target
            low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
        except (TypeError, ValueError):
            low = high = np.nan
        if not low <= high or (np.isinf(low) and np.isinf(high)):
            raise InputError(
                f"The target must be a number or a range (low, high), None for an open end; not {target!r}."
            )
        self._model, self.is_strict = getattr(model, "predict", model), True
        now, *usual = self._predict(pd.concat([row, X[:: 1 + len(X) // 300]]))
        self._spread = float(np.nanstd(usual)) or 1.0
        if low == high:  # a value is reached, and passed by little
            reach = _TOLERANCE * self._spread
            low, high = (low, low + reach) if now <= low else (low - reach, low)
        self._low, self._high = low, high

    def judge(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        """Each row's shortfall, at most 0 if it reaches the goal with its margin, and its prediction."""
        values, margin = self._predict(rows), min(_MARGIN, (self._high - self._low) / self._spread / 10)
        shortfall = np.maximum(self._low - values, values - self._high) / self._spread + margin
        return np.nan_to_num(shortfall, nan=np.inf), values

    def is_met(self, rows: pd.DataFrame) -> np.ndarray:
        return (self._low <= (values := self._predict(rows))) & (values <= self._high)

    def report(self, values: Floats) -> dict[str, Any]:
        return {"prediction": values}

    def _predict(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(self._model(rows), float).reshape(len(rows))


def make_goal(model: Any, X: pd.DataFrame, row: pd.DataFrame, target: Any) -> ClassGoal | NumberGoal:
    if not hasattr(model, "predict") and not callable(model):
        raise InputError(f"The model must be fitted and have predict, or be a function, not {model!r}.")
    is_classifier = getattr(model, "classes_", None) is not None
    return ClassGoal(model, target) if is_classifier else NumberGoal(model, target, X, row)
