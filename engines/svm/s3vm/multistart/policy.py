"""Where our default departs from Algorithm 2."""

from collections.abc import Iterator, Sequence

from sklearn.utils import check_random_state

from interplay.engines.svm.s3vm.algorithm2 import Policy, algorithm2
from interplay.engines.svm.s3vm.balance import Balance, exactly
from interplay.engines.svm.s3vm.multistart.blending import blend
from interplay.engines.svm.s3vm.multistart.starts import all_starts
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.gram import ROUGH


class MultistartPolicy(Policy):
    """Several starts are blended. Each relabels until its signs settle, and its share may drift."""

    n_rounds = 3
    last_tolerance = ROUGH

    def search(self, problem: BinaryProblem, weights: Sequence[float]) -> Iterator[S3VMIterate]:
        window = self.window(problem)
        starts = all_starts(problem, window, check_random_state(self.random_state))
        answers: list[S3VMIterate] = []
        for start in starts:
            for state in algorithm2(problem, start, weights if start.is_annealed else weights[-1:], self):
                yield state._replace(progress=(len(answers) + state.progress) / (len(starts) + 1))
            answers.append(state)
        svm = blend(problem, answers)
        yield S3VMIterate("blend", 1.0, weights[-1], svm, problem.label(svm.values, window), "blend")

    def window(self, problem: BinaryProblem) -> Balance:
        balance = problem.balance
        return balance.widened(problem.n_unlabeled) if balance.low == balance.high else balance

    def drift(self, problem: BinaryProblem, share: float) -> Balance:
        return exactly(share).widened(problem.n_unlabeled).within(self.window(problem))
