"""The SVMs with a plane for each class, which give a row the class of the nearer plane."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils._param_validation import StrOptions

from interplay.engines.svm.kernels import Kernel, Rows
from interplay.engines.svm.lecture.base import POSITIVE, PairwiseSVM
from interplay.engines.svm.lecture.features import make_features
from interplay.engines.svm.lecture.planes import PlaneProblem, newton_plane, proximal_plane, twin_plane
from interplay.engines.svm.lecture.snapshots import Iterate, LectureSnapshot

_RIDGES = {"linear": 0.3, "rbf": 0.5}


class NonparallelSVM(PairwiseSVM):
    """`ridge` weighs ‖w‖² against the squared values on a plane's own rows, in units of the mean ‖φ(x)‖²."""

    ridge: float | str
    _parameter_constraints: dict[str, Any] = PairwiseSVM._parameter_constraints | {
        "ridge": [POSITIVE, StrOptions({"auto"})]
    }

    @abstractmethod
    def _lay_plane(self, problem: PlaneProblem, own: int) -> Iterator[Iterate]:
        """Solve for the plane of the pair's first class (0) or second (1)."""

    def _solve(
        self, kernel: Kernel, rows: Rows, n_first: int, pair: tuple[int, int]
    ) -> Iterator[LectureSnapshot]:
        features = make_features(kernel, rows)
        parts = np.split(features.matrix, [n_first])
        scatters = [part.T @ part for part in parts]
        ridge = (_RIDGES[kernel.name] if self.ridge == "auto" else float(self.ridge)) * features.mean_square
        penalty = np.diag(np.append(np.full(len(scatters[0]) - 1, ridge), 0))
        streams = [
            self._lay_plane(PlaneProblem(scatters[own] + penalty, parts[1 - own], scatters[1 - own]), own)
            for own in (0, 1)
        ]
        iterates = [next(stream) for stream in streams]

        def snapshot(moved: int) -> LectureSnapshot:
            weights = np.column_stack([iterate.weights for iterate in iterates])
            return LectureSnapshot(
                step=iterates[moved].step, progress=(moved + 1 - 0.8 ** iterates[moved].iteration) / 2,
                pair=pair, iterates=tuple(iterates), moved=moved, planes=features.planes(weights),
                norms=np.linalg.norm(weights[:-1], axis=0),
            )  # fmt: skip

        yield snapshot(0)
        for own, stream in enumerate(streams):
            for iterates[own] in stream:
                yield snapshot(own)


class ProximalSVM(NonparallelSVM):
    """Each plane minimises ‖Aw + eb‖ / ‖Bw + eb‖, a generalised eigenvalue problem (Mangasarian and Wild)."""

    def __init__(
        self, kernel: str = "linear", *, gamma: float | str = "auto", ridge: float | str = "auto",
        scale: bool | str = "auto",
    ) -> None:  # fmt: skip
        self.kernel = kernel
        self.gamma = gamma
        self.ridge = ridge
        self.scale = scale

    def _lay_plane(self, problem: PlaneProblem, own: int) -> Iterator[Iterate]:
        return proximal_plane(problem)


class TwinSVM(NonparallelSVM):
    """Each plane lies near its class and has the other at w·x + b ≤ −1, but for slacks (Jayadeva et al.).

    c1 is the price of slack for the plane of the earlier class in `classes_`, and c2 for the later one's.
    """

    _parameter_constraints = NonparallelSVM._parameter_constraints | {"c1": [POSITIVE], "c2": [POSITIVE]}

    def __init__(
        self, kernel: str = "linear", *, c1: float = 1.0, c2: float = 1.0, gamma: float | str = "auto",
        ridge: float | str = "auto", scale: bool | str = "auto",
    ) -> None:  # fmt: skip
        self.kernel = kernel
        self.c1 = c1
        self.c2 = c2
        self.gamma = gamma
        self.ridge = ridge
        self.scale = scale

    def _lay_plane(self, problem: PlaneProblem, own: int) -> Iterator[Iterate]:
        return twin_plane(problem, float((self.c1, self.c2)[own]))


class NewtonTwinSVM(TwinSVM):
    """The twin SVM with squared slacks, which makes each plane's problem unconstrained."""

    def _lay_plane(self, problem: PlaneProblem, own: int) -> Iterator[Iterate]:
        return newton_plane(problem, float((self.c1, self.c2)[own]))
