"""COBAS as a scikit-learn selector."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from interplay.engines.core.arrays import Floats
from interplay.engines.core.blas import on_one_blas_thread
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import Executor, make_executor
from interplay.engines.core.runs import StopReason, drain
from interplay.engines.core.settings import POSITIVE, Rule, one_of, whole
from interplay.engines.data.frames import is_numbered
from interplay.engines.ranking.algorithm3 import algorithm3, invert
from interplay.engines.ranking.columns import standardize
from interplay.engines.ranking.inversion import Inverter, Solved, Solver, draw_starts
from interplay.engines.ranking.knock_out.rounds import KnockOutRounds
from interplay.engines.ranking.ranker import Ranker, ScaledRows
from interplay.engines.ranking.reasons import Reasons
from interplay.engines.ranking.solvers.native import NativeSolver
from interplay.engines.ranking.solvers.scan import ScanSolver
from interplay.engines.ranking.surrogates import HeldOutFit, Trainer, iter_held_out
from interplay.engines.ranking.surrogates.additive import Shapes
from interplay.engines.ranking.surrogates.gaussian_process import GaussianProcess, fit_gaussian_process
from interplay.engines.ranking.surrogates.regressor import Decoder, is_fitted, wrap_regressor
from interplay.engines.ranking.surrogates.screening import original_rows, tame_outliers
from interplay.engines.ranking.surrogates.thesis import fit_rbfn, fit_svr
from interplay.engines.ranking.voting import RankingSnapshot, Round, Rounds

WEAK_FIT = 0.15
"""A held-out R² below which the verdict warns that most of the target is unexplained."""
_CLOSE_FIT = 0.9  # a process that predicts this well needs no cold start on all the rows
_MAX_ROWS = {"gp": 10_000, "rbfn": 2000, "svr": 2000}


class NoSignalWarning(UserWarning):
    """The surrogate predicts unseen rows no better than chance, so the ranking means nothing."""


@dataclass(eq=False, repr=False, kw_only=True)
class COBAS(Ranker):
    """Rank features by how often they are the few that must change to move a prediction (Algorithm 3).

    Parameters
    ----------
    n_features_to_select : how many `transform` keeps, or "auto" for those that stand out from the noise.
    n_pairs : M, the inversion problems (3.8) in each round.
    surrogate : "gp" (one length scale per feature), "rbfn" (3.13), "svr", or a regressor of your own.
    alpha : α, the steepness of the cost 1 − e^(−αt) of a change.
    epsilon : ε, by how much a quasi-feasible minimum may miss its target (3.9).
    sigma : σ of the "rbfn" surrogate.
    n_starts : local searches for each pair.
    knock_out : hold each round's winners fixed and vote again. False is the thesis's single round.
    robust : scale skewed columns by rank, drop copied rows, and tame far outliers of the target.
    always_keep : names or indices of features that are selected whatever their rank.
    solver : "native", or "pyomo" for Ipopt, or the name of another solver that Pyomo knows.
    n_jobs, spark : threads, or Spark (True for the active session, or a master's URL), for the pairs.

    Attributes
    ----------
    scores_ : higher is better. With `knock_out`, how far a feature moves the target beyond what better
        features do, in the target's standard deviations; otherwise its votes a pair.
    ranking_ : 1 is best.
    score_intervals_ : (features, 2), 95% limits for the random draw of the pairs.
    held_out_, held_out_r2_, has_signal_ : how the surrogate predicts rows that it was not trained on.
    feasible_share_ : the share of pairs with a quasi-feasible minimum.
    verdict_ : all that in a sentence.
    """

    n_pairs: int = 500
    surrogate: Any = "gp"
    alpha: float = 5.0
    epsilon: float = 1e-4
    sigma: float = 0.1
    n_starts: int = 5
    knock_out: bool = True
    robust: bool = True
    solver: str = "native"
    n_jobs: int | None = 1
    spark: bool | str | None = None

    rules = Ranker.rules | {
        **dict.fromkeys(("n_pairs", "n_starts"), whole()),
        **dict.fromkeys(("alpha", "epsilon", "sigma"), POSITIVE),
        "surrogate": one_of(*_MAX_ROWS) | Rule("a regressor", lambda x: hasattr(x, "predict")),
        "solver": Rule(
            "'native', 'pyomo' or a Pyomo solver's name", lambda x: isinstance(x, str) and x != ""
        ),
    }

    @classmethod
    def thesis(cls, **overrides: Any) -> Self:
        """The setting of §3.2.5: the radial network, one round, columns scaled in proportion."""
        return cls(**{"surrogate": "rbfn", "knock_out": False, "robust": False, **overrides})

    def fit(self, X: Any, y: Any) -> Self:
        drain(self.iter_fit(X, y))
        if not self.has_signal_:
            warnings.warn(self.verdict_, NoSignalWarning, stacklevel=2)
        return self

    def iter_fit(self, X: Any, y: Any) -> Iterator[RankingSnapshot]:
        """Fit step by step. The estimator is fitted when the last snapshot is yielded."""
        return on_one_blas_thread(self._steps(X, y))

    def inversions(self, feature: str | int, limit: int = 10) -> pd.DataFrame:
        """Solved pairs that used a feature: from this `row`, this `change` takes the surrogate's
        `prediction` to that `target`. `row` is a position; a frame's own label of it is in `index`."""
        check_is_fitted(self)
        return self.reasons_.table(self._index(feature), limit)

    def _steps(self, X: Any, y: Any) -> Generator[RankingSnapshot, None, None]:
        self.check_settings()
        rng, built_in = self._rng(), isinstance(self.surrogate, str)
        invert_all = partial(self._invert_all, self._solver(), make_executor(self.n_jobs, self.spark), rng)
        max_rows = _MAX_ROWS[self.surrogate if built_in else "gp"]
        sample = self._sample(X, y, rng, max_rows, self.robust, exact=not built_in, sparse=built_in)
        yield (now := RankingSnapshot(step="start", progress=0.0, table=np.zeros((self.n_features_in_, 3))))

        if self.robust and built_in:
            rows = original_rows(sample.X, sample.y)
            sample = sample.subset(rows, sample.y[rows])
            sample = sample.subset(*tame_outliers(sample.X, sample.y))
        target, offset, unit = standardize(sample.y)
        train, final = self._trainers(sample, X, offset, unit)
        for fit, tested in iter_held_out(train, sample.X, target):
            held_out = HeldOutFit(offset + unit * fit.actual, offset + unit * fit.predicted)
            if isinstance(tested, GaussianProcess) and fit.r2 > _CLOSE_FIT:
                final = tested.resume
            yield (now := replace(now, step="validate", progress=0.1, held_out=held_out))
        surrogate = final(sample.X, target)
        yield (now := replace(now, step="train", progress=0.25))
        policy = KnockOutRounds if self.knock_out else Rounds
        now = yield from algorithm3(policy(surrogate, sample.X, target, self.n_pairs, rng), invert_all, now)

        self.held_out_, self.held_out_r2_, self.has_signal_ = held_out, held_out.r2, held_out.has_signal
        self.feasible_share_ = now.n_feasible / max(now.n_solved, 1)
        self.score_intervals_ = now.intervals
        has_index = isinstance(X, pd.DataFrame) and not is_numbered(X.index)
        labels = pd.Series(X.index[sample.rows].to_flat_index(), sample.rows) if has_index else None
        self.reasons_ = Reasons(now.examples, sample.rows, sample.axes, self._names(), offset, unit, labels)
        threshold = self._noise_level(now.scores, len(target)) if self.knock_out else None
        self._rank(sample, now.scores, Shapes(sample.X).gains(target), threshold)
        self.verdict_ = self._verdict()
        yield replace(now, step="done", progress=1.0, stop_reason=StopReason.FINISHED)

    def _invert_all(
        self, solver: Solver, executor: Executor, rng: np.random.Generator, round_: Round
    ) -> Iterator[Solved]:
        inverter = Inverter(round_.surrogate, solver, self.alpha, self.epsilon)
        size = solver.block_size(round_.surrogate)
        batches = (round_.pairs[first : first + size] for first in range(0, self.n_pairs, size))
        blocks = ((pairs, draw_starts(pairs, self.n_starts, rng)) for pairs in batches)
        with closing(executor.stream(invert, inverter, blocks)) as stream:
            yield from stream

    def _solver(self) -> Solver:
        if self.solver == "native":
            return NativeSolver() if isinstance(self.surrogate, str) else ScanSolver()
        if not isinstance(self.surrogate, str):
            raise InputError('A regressor of your own has no formula for Pyomo: use solver="native".')
        from interplay.engines.ranking.solvers.pyomo.solver import make_solver  # Pyomo is an extra

        return make_solver(self.solver)

    def _trainers(self, sample: ScaledRows, X: Any, offset: float, unit: float) -> tuple[Trainer, Trainer]:
        """How to get surrogates for validation, and the one to invert: a fitted regressor as it stands."""
        if isinstance(self.surrogate, str):
            rbfn = partial(fit_rbfn, sigma=self.sigma)
            train: Any = {"gp": fit_gaussian_process, "rbfn": rbfn, "svr": fit_svr}[self.surrogate]
            return train, train
        as_frame = isinstance(X, pd.DataFrame)
        decode = Decoder(sample.axes, (X if as_frame else sample.table).dtypes, as_frame)
        wrap = partial(wrap_regressor, regressor=self.surrogate, decode=decode, offset=offset, unit=unit)
        return partial(wrap, train=True), partial(wrap, train=not is_fitted(self.surrogate))

    def _noise_level(self, scores: Floats, n_rows: int) -> float:
        """The score that the luckiest irrelevant feature could reach, and at least 2% of the best.

        It is 5% for surrogates with no length scales, in which every feature has some effect.
        """
        unexplained = np.clip(1 - self.held_out_r2_, 0, 1)
        by_chance = np.sqrt(unexplained * (8 + 2 * np.log(len(scores))) / n_rows)
        return max(by_chance, (0.02 if self.surrogate == "gp" else 0.05) * scores.max())

    def _verdict(self) -> str:
        fit = f"held-out R² = {self.held_out_r2_:.2f}"
        if not self.has_signal_:
            return (
                f"No signal: the surrogate predicts unseen rows no better than chance ({fit}), "
                "so this ranking means nothing."
            )
        if not self.scores_.any():
            return f"No pair came within ε of its target by a change, so no feature has a vote ({fit})."
        selected = f"Selected {self.n_features_} of {self.n_features_in_} features"
        verdict = f"{selected}; {self.feasible_share_:.0%} of the pairs were quasi-feasible; {fit}."
        if self.held_out_r2_ < WEAK_FIT:
            return f"{verdict} The surrogate explains little, and the ranking covers only that little."
        return verdict

    def _details(self) -> dict[str, Floats]:
        return {"low": self.score_intervals_[:, 0], "high": self.score_intervals_[:, 1]}
