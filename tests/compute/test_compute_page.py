import runpy

import pytest

from interplay.dashboard.live.settings import assign
from interplay.dashboard.pages.ranking import RankingApp
from interplay.engines.core.errors import InputError


def test_only_the_servers_owner_names_a_master(monkeypatch):
    monkeypatch.setenv("INTERPLAY_SPARK", "local[2]")
    app = RankingApp()
    assign(app, {"back_end": "spark"})
    assert app.compute_options() == {"solver": "native", "n_jobs": 1, "spark": "local[2]"}
    for setting, text in {"back_end": "local[1]", "solver": "some_program"}.items():
        with pytest.raises(InputError, match="must be one of"):
            assign(app, {setting: text})
    monkeypatch.delenv("INTERPLAY_SPARK")
    with pytest.raises(InputError, match="must be one of serial, threads, not"):
        assign(RankingApp(), {"back_end": "spark"})


def test_a_visitor_ranks_with_pyomo_and_takes_the_model_on_show(visitor, tmp_path):
    settings = {"n_pairs": 6, "n_rows": 60, "n_features": 5, "knock_out": False, "curves": False}
    page = visitor.open("ranking", solver="pyomo", **settings).wait_for().tab("Model").page
    assert visitor.figures()["Pairs solved"] == "6"
    (tmp_path / "pair.py").write_bytes(visitor.download("Pyomo model of one pair"))
    target = runpy.run_path(tmp_path / "pair.py")["model"].target.value
    assert page.get_by_text(f"F(x) − r = {target:.4f}").is_visible()
