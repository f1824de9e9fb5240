import io
import json
import pickle
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier

from interplay.engines.core.errors import InputError
from interplay.engines.data import TableEncoder, hide_labels, prepare_table
from interplay.engines.data.sentences import sentence_model
from interplay.engines.svm import TableClassifier, load_model
from interplay.engines.svm.tables.features import View
from interplay.engines.svm.tables.learners import Forest
from tests.tickets import tickets


@pytest.fixture(scope="module")
def fit():
    frame, team = tickets(240)
    return frame, team, TableClassifier().fit(frame, hide_labels(team, 18))


def test_prose_is_learned_from_and_ids_names_and_rare_notes_are_not(fit):
    _, _, model = fit
    later, team = tickets(100, seed=1)
    assert model.score(later, team) > 0.9
    assert "Read as free text: “message”." in model.notes_
    assert any("Left out as free text" in note and "“customer”, “note”" in note for note in model.notes_)
    assert sum(weight for name, weight in model.weights_.items() if "text" in name) > 0.7


def test_prepare_table_leaves_prose_out_unless_asked():
    frame, team = tickets(60)
    assert "message" in prepare_table(frame.assign(team=team), "team", "classify").left_out
    for table, target in ((frame, None), (frame.assign(team=None), "team")):
        prepared = prepare_table(table, target, "label")
        assert pd.isna(prepared.target).all()
        assert [kind.name for kind in prepared.encoder.text_columns_] == ["message"]
    words = TableEncoder(text=True).fit(frame[["message"]]).transform(frame[:3])
    assert sparse.linalg.norm(words, axis=1) == pytest.approx(1)


def test_preparing_text_takes_no_memory_for_each_word():
    frame = pd.DataFrame({"text": np.tile(tickets(500)[0]["message"], 400)})
    tracemalloc.start()
    prepare_table(frame, None, "label")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * frame["text"].str.len().sum()


def test_later_tables_may_differ_but_a_missing_column_is_named(fit):
    frame, _, model = fit
    chances = model.predict_proba(frame)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert (model.classes_[chances.argmax(axis=1)] == model.predict(frame)).all()
    assert model.predict_proba(frame[frame.columns[::-1]].assign(extra=1)[5:6]) == pytest.approx(chances[5:6])
    assert np.isfinite(
        model.predict_proba(frame[:2].assign(city="Atlantis", amount=None, message=None))
    ).all()
    for name in ("amount", "message"):
        with pytest.raises(InputError, match=f"lacks “{name}”"):
            model.predict(frame.drop(columns=name))


def test_the_prediction_table_tells_labels_from_predictions(fit):
    frame, team, model = fit
    table, labeled = model.prediction_table(frame[::-1]).sort_index(), ~model.unlabeled_
    assert (table["predicted"][labeled] == team[labeled]).all()
    assert (table["probability"].isna() == labeled).all()
    asked = model.rows_to_label(frame, 5)
    assert model.unlabeled_[asked].all()
    assert table["probability"][asked].mean() < table["probability"].quantile(0.2)


def test_the_interval_is_clopper_and_pearsons(fit):
    evidence = fit[2].evidence_
    n_wrong = 18 - np.trace(evidence.confusions)
    assert evidence.error == n_wrong / 18
    assert evidence.interval == pytest.approx(stats.binomtest(n_wrong, 18).proportion_ci())


def test_labels_of_noise_show_a_high_error_and_no_help():
    random = np.random.default_rng(0)
    model = TableClassifier().fit(random.normal(size=(150, 5)), hide_labels(random.integers(2, size=150), 60))
    assert model.evidence_.error > 0.35
    assert "no clear difference" in model.verdict_
    assert model.predict_proba(random.normal(size=(200, 5))).max(axis=1).mean() < 0.65


def test_it_follows_the_s3vm_where_there_is_a_gap():
    X, y = make_moons(300, noise=0.06, random_state=0)
    assert TableClassifier().fit(X, hide_labels(y, 6)).score(X, y) > 0.97


def test_one_label_each_is_not_led_astray_by_a_category():
    random = np.random.default_rng(3)
    kind = np.arange(180) % 3
    sizes = np.array([[5, 20, 1], [7, 26, 2], [9, 20, 3]])[kind] + random.normal(
        0, [0.55, 1.3, 0.3], (180, 3)
    )
    frame = pd.DataFrame(sizes).assign(
        site=random.choice(["north", "south"], 180), y=[0, 1, 2] + [None] * 177
    )
    model = TableClassifier().fit(frame, frame["y"])
    assert model.score(frame.drop(columns="y"), kind) > 0.95
    assert "cannot test" in model.verdict_


def test_a_given_share_and_class_weights_move_the_predictions():
    random = np.random.default_rng(0)
    X = random.normal(size=(210, 2))
    y = hide_labels(np.where(X[:, 0] > 0, "yes", "no"), 10)
    shared = TableClassifier(r={"yes": 0.2}).fit(X, y)
    assert np.sum(shared.transduction_[shared.unlabeled_] == "yes") == 40
    assert (shared.predict(X) == shared.transduction_)[shared.unlabeled_].all()
    plain, weighted = (TableClassifier(class_weight=each).fit(X, y) for each in (None, {"yes": 3}))
    assert weighted.decision_function(X) == pytest.approx(plain.decision_function(X) + np.log(3))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_forest_votes_as_scikit_learns(form):
    random = np.random.default_rng(0)
    X, codes = random.normal(size=(90, 4)).astype(np.float32), np.arange(60) % 3
    theirs = (
        RandomForestClassifier(5, max_leaf_nodes=1000, random_state=0).fit(X[:60], codes).predict_proba(X)
    )
    ours = Forest.fit(form(X[:60]), codes, 5, 0)(View(None, form(X)))
    assert np.exp(ours) == pytest.approx(0.95 * theirs + 0.05 / 3)


def test_a_saved_model_predicts_the_same(fit, tmp_path):
    frame, _, model = fit
    model.save(tmp_path / "teams.model")
    for copy in (load_model(tmp_path / "teams.model"), pickle.loads(pickle.dumps(model))):
        assert (copy.predict_proba(frame) == model.predict_proba(frame)).all()
        assert (copy.verdict_, clone(copy).get_params()) == (model.verdict_, model.get_params())


def _rewritten(model, change):
    arrays = dict(np.load(io.BytesIO(model.to_bytes())))
    header = change(arrays["header"].tobytes().decode(), arrays)
    np.savez(file := io.BytesIO(), **arrays | {"header": np.frombuffer(header.encode(), np.uint8)})
    return file.getvalue()


def test_a_file_that_is_no_model_is_refused_and_runs_nothing(fit, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    def with_pickle(header, arrays):
        arrays["arr_0"] = np.array([Trap()])
        return header

    model = fit[2]
    zipfile.ZipFile(empty := io.BytesIO(), "w").close()
    other_class = _rewritten(model, lambda header, _: header.replace('"Forest"', '"Popen"'))
    for data in (pickle.dumps(Trap()), _rewritten(model, with_pickle), other_class, empty.getvalue(), b""):
        with pytest.raises(InputError, match="not a model"):
            load_model(data)
    assert not (tmp_path / "sprung").exists()
    with pytest.raises(InputError, match="version 2"):
        load_model(_rewritten(model, lambda header, _: json.dumps(json.loads(header) | {"version": 2})))


def test_a_file_cannot_ask_for_a_download(fit, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "snapshot_download", None)
    model = load_model(
        _rewritten(fit[2], lambda header, _: header.replace('"embed", null', '"embed", "a/b"'))
    )
    with pytest.raises(InputError, match="“a/b” is not on this machine"):
        model.predict(fit[0])


def test_a_sentence_model_knows_words_that_no_row_had():
    try:
        sentence_model(name := "Xenova/all-MiniLM-L6-v2")
    except InputError as reason:
        pytest.skip(str(reason))
    texts = pd.Series([f"I saw a {word} today" for word in ("dog", "truck", "cat", "car", "horse", "bus")])
    model = load_model(TableClassifier(name).fit(texts, ["animal", "vehicle", *[None] * 4]).to_bytes())
    assert [*model.predict(["The new lorry broke down", "Puppies bark"])] == ["vehicle", "animal"]
