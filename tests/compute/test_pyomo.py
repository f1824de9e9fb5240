import runpy
import shutil
import sys
from dataclasses import replace

import numpy as np
import pyomo.environ as pyo
import pytest

from interplay.engines.core.errors import InputError
from interplay.engines.data.regression import make_function
from interplay.engines.ranking import COBAS
from interplay.engines.ranking.inversion import PENALTY, Pairs, draw_starts, step_cost
from interplay.engines.ranking.pyomo_export import pyomo_script
from interplay.engines.ranking.solvers.native import NativeSolver
from interplay.engines.ranking.solvers.pyomo import solver as pyomo_solver
from interplay.engines.ranking.solvers.pyomo.solver import make_solver
from interplay.engines.ranking.surrogates.radial import RadialSurrogate

ALPHA = 5.0
X, y = make_function("f5", 100, 8, 0.1, 0)


@pytest.fixture(scope="module", params=["gp", "rbfn", "svr"])
def round_(request):
    """A second round, in which the first one's winners are held. The SVR is given a trend."""
    snapshots = COBAS(surrogate=request.param, n_pairs=24).iter_fit(X, y)
    round_ = next(snapshot.round for snapshot in snapshots if snapshot.n_rounds == 2)
    if request.param != "svr":
        return round_
    trend = 0.1 * np.random.default_rng(0).normal(size=(8, 4))
    return replace(round_, surrogate=replace(round_.surrogate, trend=trend - trend.mean()))


@pytest.fixture(params=["casadi", "ipopt"])
def solver(request, missing_tool):
    if request.param == "ipopt" and not shutil.which("ipopt"):
        missing_tool("install the ipopt program: conda install -c conda-forge ipopt")
    return make_solver(request.param)


def objective(surrogate, pairs, ends):
    misses = surrogate.predict(np.vstack(ends)).reshape(ends.shape[:2]) - pairs.targets[:, None]
    return step_cost(pairs.moves(ends), ALPHA).sum(axis=2) + PENALTY / 2 * misses**2


def test_ipopt_moves_only_the_cheaper_feature_of_a_bell(solver):
    # exp(−4a² − b²) rises from e^−1.25 at (0.5, 0.5) to e^−0.5 at (0.25, 0.5).
    bell = RadialSurrogate(np.arange(2), np.zeros((1, 2)), np.array([2.0, 1.0]), np.ones(1))
    half = np.full((1, 2), 0.5)
    pair = Pairs(np.zeros(1, int), half, np.exp([-0.5]), 0 * half, 2 * half)
    assert solver.solve(bell, pair, half[None], ALPHA).ravel() == pytest.approx([0.25, 0.5], abs=1e-5)


def test_the_downloaded_model_states_the_problem(round_, tmp_path):
    path, pair = tmp_path / "pair.py", round_.pairs[3:4]
    path.write_text(pyomo_script(round_.surrogate, round_.pairs, 3, ALPHA), encoding="utf-8")
    assert "interplay" not in path.read_text(encoding="utf-8")
    script = runpy.run_path(path)
    model, point = script["model"], np.random.default_rng(0).uniform(pair.lower, pair.upper)
    script["set_pair"](model, **script["PAIR"] | {"start": point[0].tolist()})
    model.residual.value = pyo.value(model.inversion.body)
    assert pyo.value(model.cost) == pytest.approx(objective(round_.surrogate, pair, point[None]).item())
    assert min(pyo.value(side[i].slack()) for side in (model.up, model.down) for i in model.features) > -1e-12


def test_the_downloaded_model_is_solved_with_or_without_the_ipopt_program(solver, tmp_path, monkeypatch):
    bell = RadialSurrogate(np.arange(2), np.zeros((1, 2)), np.array([2.0, 1.0]), np.ones(1))
    half = np.full((1, 2), 0.5)
    pair = Pairs(np.zeros(1, int), half, np.exp([-0.5]), 0 * half, 2 * half)
    (tmp_path / "pair.py").write_text(pyomo_script(bell, pair, 0, ALPHA), encoding="utf-8")
    if solver.name == "casadi":
        monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    model = runpy.run_path(tmp_path / "pair.py", run_name="__main__")["model"]
    assert [x.value for x in model.x.values()] == pytest.approx([0.25, 0.5], abs=1e-5)


def test_ipopt_confirms_the_native_solver(round_):
    surrogate, pairs = round_.surrogate, round_.pairs
    starts = draw_starts(pairs, 5, np.random.default_rng(0))
    native, ipopt = (s.solve(surrogate, pairs, starts, ALPHA) for s in (NativeSolver(), make_solver("pyomo")))
    held = pairs.lower == pairs.upper
    assert held.any()
    np.testing.assert_array_equal(ipopt[:, 0][held], pairs.origins[held])
    native, ipopt = (objective(surrogate, pairs, ends).min(axis=1) for ends in (native, ipopt))
    assert np.isclose(native, ipopt, rtol=1e-2).mean() > 0.7
    assert native.mean() < 1.03 * ipopt.mean()


def test_one_model_serves_every_pair_and_finds_the_relevant_features(solver, monkeypatch):
    sizes, build = [], pyomo_solver.build_model
    monkeypatch.setattr(
        pyomo_solver, "build_model", lambda **data: sizes.append(len(data["scales"])) or build(**data)
    )
    rows = np.random.default_rng(0).random((80, 4))
    model = COBAS.thesis(solver=solver.name, n_pairs=10, n_starts=2).fit(rows, rows[:, 2])
    assert model.ranking_[2] == 1
    assert sizes.count(4) == 1


def test_a_program_that_fails_is_explained(tmp_path):
    program = tmp_path / "broken"
    program.write_text("#!/bin/sh\necho broken 1.0 ASL\n")
    program.chmod(0o755)
    with pytest.raises(InputError, match="cannot solve a nonlinear problem"):
        make_solver(str(program))


@pytest.mark.parametrize(("name", "message"), [("no_such_solver", "finds no solver"), (None, "must be")])
def test_a_wrong_solver_gives_one_message(name, message, caplog):
    with pytest.raises(InputError, match=message):
        COBAS(solver=name).fit(X, y)
    assert not caplog.records


def test_a_missing_pyomo_is_explained(monkeypatch):
    monkeypatch.delitem(sys.modules, pyomo_solver.__name__)
    monkeypatch.setitem(sys.modules, "pyomo.environ", None)
    with pytest.raises(InputError, match=r'pip install "\.\[pyomo\]"'):
        COBAS(solver="pyomo").fit(X, y)
