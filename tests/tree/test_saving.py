import copy
import json
import pickle
from datetime import date, datetime

import numpy as np
import pytest
from helpers import DATA, quiet, read_json, saved
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing
from penjing.tree.file_format import VERSION

MODELS = sorted((DATA / "models").glob("*/*.json"))


@quiet
@given(seed=seeds)
def test_a_loaded_tree_is_the_tree_that_was_saved(seed, tmp_path_factory):
    problem = random_problem(
        seed,
        ("subset", "one_vs_rest", "multiway")[: 2 + seed % 2],
        [("surrogate",), ("fractional", "learned")][seed % 2],
    )
    tree, path = problem.fit(), tmp_path_factory.getbasetemp() / "round-trip.json"
    tree.save(path)
    first, loaded = path.read_bytes(), penjing.load(path)
    assert loaded.to_text(details=True) == tree.to_text(details=True)
    assert (problem.outputs(loaded) == problem.outputs(tree)).all()
    loaded.save(path)
    assert path.read_bytes() == first


def test_there_is_a_kept_file_of_every_format_version():
    assert {read_json(path)["version"] for path in MODELS} == set(range(1, VERSION + 1))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_kept_files_open_whole_and_predict_as_they_did(path, tmp_path):
    tree, expected = penjing.load(path), read_json(DATA / "models" / "expected.json")[f"{path.parent.name}/{path.stem}"]
    assert list(map(str, tree.predict(expected["rows"]))) == expected["predictions"]
    assert tree.apply(expected["rows"]).tolist() == expected["leaves"]
    # Version 1 marks a person's split only with `forced`.
    kept = [node | {"chosen_by": "hand"} if node.get("forced") else node for node in read_json(path)["nodes"]]
    assert saved(tree, tmp_path)["nodes"] == kept


@pytest.mark.parametrize(
    "labels",
    [
        [1, 2],
        [True, False],
        [0.5, np.inf],
        ["1", "true"],
        [2**70, 3],
        [date(2020, 1, 2), date(2021, 1, 2)],
        [datetime(2020, 1, 2, 3), datetime(2021, 1, 2)],
        ["\ud800", "好"],
    ],
    ids=ascii,
)
def test_labels_keep_their_type_through_a_file_and_a_pickle(labels, tmp_path):
    tree = penjing.fit({"x": [1, 2]}, labels, algorithm="cart", task="classification")
    tree.save(tmp_path / "m.json")
    for other in (tree, penjing.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(tree))):
        assert [(type(label), label) for label in other.predict({"x": [1, 2]}).tolist()] == [
            (type(v), v) for v in labels
        ]


def test_a_failed_save_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    tree, path = penjing.fit(penjing.datasets.load("penguins"), algorithm="cart"), tmp_path / "m.json"
    path.write_text("old")
    monkeypatch.setattr("penjing.limits.MODEL_BYTES", 2000)
    with pytest.raises(penjing.Error, match="at most 2,000 bytes"):
        tree.save(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    with pytest.raises(penjing.Error, match="Cannot write"):
        tree.save(tmp_path / "no" / "m.json")


def refusal(tmp_path, content):
    (tmp_path / "bad.json").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(penjing.Error) as caught:
        penjing.load(tmp_path / "bad.json")
    assert "bad.json" in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    "content", [b"", b"\x80\x04pickle", b'{"format": "penjing-tree", "ver', b"[" * 200_000, b"9" * 9000], ids=len
)
def test_what_is_not_json_is_refused(content, tmp_path):
    assert "not valid JSON" in refusal(tmp_path, content)


def test_other_json_a_newer_version_and_a_huge_file_are_refused(tmp_path, monkeypatch):
    document = read_json(MODELS[0])
    assert "not a penjing model" in refusal(tmp_path, {"a": 1})
    assert "Upgrade penjing" in refusal(tmp_path, document | {"version": VERSION + 1})
    monkeypatch.setattr("penjing.limits.MODEL_DEPTH", 0)
    assert "levels deep" in refusal(tmp_path, document)
    monkeypatch.setattr("penjing.limits.MODEL_BYTES", 100)
    assert "limit of 100 bytes" in refusal(tmp_path, document)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"children": [0, 1]}, "not one tree"),
        ({"children": [1, 1]}, "not one tree"),
        ({"children": [1, 99]}, "not one tree"),
        ({"id": 1}, "ids of their own"),
        ({"counts": {"a": -1}}, "nodes[0].counts"),
        ({"counts": {"a": float("nan")}}, "nodes[0].counts"),
        pytest.param({"mean": 10**400}, "nodes[0].mean", id="a whole number past the largest float"),
        ({"counts": {"a": 7}}, "not the sum"),
        ({"split": {"column": "x", "test": "<=", "threshold": 1, "missing": 2, "gain": 0}}, "no known branch"),
        ({"split": {"column": "x", "test": "each level", "gain": 0}}, "does not suit"),
        ({"split": {"column": "z", "test": "<=", "threshold": 1, "gain": 0}}, "column 'z'"),
    ],
    ids=str,
)
def test_damage_is_named(change, fault, tmp_path):
    document = saved(penjing.fit({"x": [1, 2]}, ["a", "b"], algorithm="cart"), tmp_path)
    document["nodes"][0] |= change
    assert fault in refusal(tmp_path, document)


def test_a_class_factor_that_would_make_the_rows_infinite_is_refused(tmp_path):
    document = saved(penjing.fit({"x": [1, 2]}, ["a", "b"], algorithm="cart", class_weight={"a": 2}), tmp_path)
    assert "'class_factors' are too small" in refusal(tmp_path, document | {"class_factors": [2, 5e-324]})


def places_in(document):
    places = [(document, key) for key in document]
    for holder, key in places:
        inner = holder[key]
        places += [
            (inner, k)
            for k in (inner if isinstance(inner, dict) else range(len(inner)) if isinstance(inner, list) else ())
        ]
    return places


@quiet
@settings(max_examples=10 * settings().max_examples)
@given(seed=seeds)
def test_a_mutated_file_is_refused_with_our_error_or_is_a_working_tree(seed, tmp_path_factory):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "mutated.json"
    source = MODELS[rng.integers(len(MODELS))]
    document = read_json(source)
    oddities = [
        None,
        -1,
        0,
        1,
        2,
        2**31,
        10**400,
        1e308,
        5e-324,
        -0.5,
        float("inf"),
        "",
        "groups",
        True,
        [],
        [[]],
        {},
        {"date": 1},
    ]
    for _ in range(rng.integers(1, 3)):
        places = places_in(document)
        (holder, key), (other, other_key) = (places[i] for i in rng.integers(len(places), size=2))
        twins = [h[k] for h, k in places if k == key]
        choice = rng.integers(4)
        if choice == 0:
            del holder[key]
        else:
            pool = (oddities, [other[other_key]], twins)[choice - 1]
            holder[key] = copy.deepcopy(pool[rng.integers(len(pool))])
    path.write_text(json.dumps(document))
    try:
        tree = penjing.load(path)
        text = tree.to_text(details=True), str(tree.pruning_path()), str(tree.prune(2))
        rows = read_json(DATA / "models" / "expected.json")[f"{source.parent.name}/{source.stem}"]["rows"]
        predictions = tree.predict(rows)
    except penjing.Error:
        return
    assert all(text)
    assert all(tree.node(leaf).is_leaf for leaf in tree.apply(rows))
    if tree.classes is None:
        assert np.isfinite(predictions).all()
    else:
        np.testing.assert_allclose(tree.predict_proba(rows).sum(axis=1), 1)
    assert str(pickle.loads(pickle.dumps(tree))) == str(tree)


def test_a_tree_saves_when_a_row_that_no_surrogate_places_changes_branch_after_training(tmp_path):
    # Of the rows that have x, more go left. Surrogates then make the right the heavier, so the last row moves there.
    table = {
        "x": [1, 1, 1, 1, 2, 2, 2, None, None, None, None, None],
        "z": [1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, None],
        "y": [1.5, 2, 3, 4, 21, 22, 23, 1, 2, 3, 4, 9],
    }
    tree = penjing.fit(table, "y", algorithm="cart", missing="surrogate", max_depth=1)
    assert (tree.root.column, tree.apply(table)[-1], tree.node(1).weight) == ("x", 2, 5)
    tree.save(tmp_path / "tree.json")
    assert [segment.high for segment in penjing.load(tmp_path / "tree.json").segments()] == [23, 4]
