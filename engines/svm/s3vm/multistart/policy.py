"""Where our default departs from Algorithm 2."""

from collections.abc import Iterator, Sequence

from sklearn.utils import check_random_state

from interplay.engines.svm.s3vm.algorithm2 import Policy, algorithm2
from interplay.engines.svm.s3vm.balance import Balance, exactly
from interplay.engines.svm.s3vm.multistart.blending import at_best, blend, mean_of
from interplay.engines.svm.s3vm.multistart.starts import all_starts, joint_start
from interplay.engines.svm.s3vm.probabilities import Verdict
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.gram import ROUGH, Solution


class MultistartPolicy(Policy):
    """Several starts are blended. Each relabels until its signs settle, and its share may drift."""

    n_rounds = 3
    last_tolerance = ROUGH

    def search(self, problem: BinaryProblem, weights: Sequence[float]) -> Iterator[S3VMIterate]:
        verdict = problem.proposal.verdict if problem.proposal else at_best(problem)
        if verdict.doubt == 1:
            yield self._hedged(problem, problem.supervised, weights[-1], verdict)
            return
        rng = check_random_state(self.random_state)
        starts = (
            [joint_start(problem)] if problem.proposal else all_starts(problem, self.window(problem), rng)
        )
        answers: list[S3VMIterate] = []
        for start in starts:
            for state in algorithm2(problem, start, weights if start.is_annealed else weights[-1:], self):
                yield state._replace(progress=(len(answers) + state.progress) / (len(starts) + 1))
            answers.append(state)
        svm, verdict = (state.solution, verdict) if problem.proposal else blend(problem, answers)
        yield self._hedged(problem, svm, weights[-1], verdict)

    def _hedged(self, problem: BinaryProblem, svm: Solution, weight: float, verdict: Verdict) -> S3VMIterate:
        svm = mean_of([svm, problem.supervised], [1 - verdict.doubt, verdict.doubt])
        signs = problem.label(svm.values, self.window(problem))
        return S3VMIterate("blend", 1.0, weight, svm, signs, "blend", verdict=verdict)

    def window(self, problem: BinaryProblem) -> Balance:
        balance = problem.balance
        return balance.widened(problem.n_unlabeled) if balance.low == balance.high else balance

    def drift(self, problem: BinaryProblem, share: float) -> Balance:
        return exactly(share).widened(problem.n_unlabeled).within(self.window(problem))
