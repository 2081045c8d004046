"""Cut-offs and labels: what they do, and that every view and edit keeps them."""

import pickle

import numpy as np
import pytest
from drawn import Picture
from helpers import leaves_of
from risk_tables import LATER, ROUTINGS, TRAINING, risk_tree

import penjing

# One event in ten where x = 1, three where x = 2, and six where x = 3.
STEPS = {"x": [1] * 10 + [2] * 10 + [3] * 10, "y": [("good", "bad")[n < bad] for bad in (1, 3, 6) for n in range(10)]}
ROWS = {"x": [1, 2, 3]}


@pytest.fixture(scope="module")
def steps():
    return penjing.fit(STEPS, "y", algorithm="cart")


@pytest.mark.parametrize(
    ("cutoff", "n_flagged"), [(0, 3), (0.1, 3), (0.1001, 2), (0.3, 2), (0.6, 1), (0.61, 0), (1, 0)]
)
def test_the_event_is_the_answer_wherever_its_probability_reaches_the_cutoff(steps, cutoff, n_flagged):
    assert steps.with_cutoff(cutoff).predict(ROWS).tolist() == ["good"] * (3 - n_flagged) + ["bad"] * n_flagged


@ROUTINGS
def test_other_rows_get_the_likeliest_other_class(missing):
    tree = risk_tree("grade", missing)
    probabilities, decided = tree.predict_proba(LATER), tree.with_cutoff(0.37, event="b")
    others = np.where(probabilities[:, 0] >= probabilities[:, 2], "a", "c")
    assert decided.predict(LATER).tolist() == np.where(probabilities[:, 1] >= 0.37, "b", others).tolist()
    assert (decided.predict_proba(LATER) == probabilities).all()
    assert decided.evaluate(LATER).accuracy == pytest.approx(np.mean(decided.predict(LATER) == LATER["grade"]))


def test_both_return_a_new_tree_and_can_be_undone(steps):
    decided = steps.with_cutoff(0.2).with_labels({0: "Refer"})
    assert (steps.cutoff, steps.labels, decided.cutoff, decided.labels) == (None, {}, 0.2, {0: "Refer"})
    assert str(decided.with_cutoff(None).with_labels({0: None})) == str(steps)


def test_both_survive_saving_and_pickling(steps, tmp_path):
    low, _, high = steps.apply(ROWS).tolist()
    decided = steps.with_cutoff(0.2).with_labels({low: "通过", high: "=Decline"})
    decided.save(tmp_path / "m.json")
    for other in (penjing.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(decided))):
        assert other.predict(ROWS).tolist() == ["good", "bad", "bad"]
        assert other.predict_label(ROWS).tolist() == ["通过", None, "=Decline"]


def test_a_splits_label_covers_the_leaves_that_have_none(steps):
    high = int(steps.apply(ROWS)[2])
    assert steps.with_labels({0: "Accept", high: "Refer"}).predict_label(ROWS).tolist() == ["Accept", "Accept", "Refer"]


def test_both_reach_the_explanation_the_text_the_rules_and_the_picture(steps):
    decided = steps.with_cutoff(0.2).with_labels({int(steps.apply(ROWS)[1]): "Refer"})
    why = decided.explain({"x": 2})
    assert (why.prediction, why.label, why.change.prediction) == ("bad", "Refer", "good")
    assert [(rule.prediction, rule.label) for rule in decided.rules()] == [
        ("good", None),
        ("bad", "Refer"),
        ("bad", None),
    ]
    assert ["Refer", "bad: 30.0%", "10 rows", "answer: bad"] in [
        box.lines for box in Picture(decided.to_svg()).node_boxes
    ]
    for view in (
        why,
        decided,
        decided.rules(),
        decided.segments(),
        decided.to_svg(),
        decided.to_dot(),
        decided.to_html(),
    ):
        assert "Refer" in str(view) and "cut-off of 0.2" in str(view)


def test_merging_keeps_leaves_with_different_labels_apart(steps):
    flagged = steps.with_cutoff(0)
    labelled = flagged.with_labels({int(steps.apply(ROWS)[2]): "Decline"})
    assert [len(tree.rules(merge=True)) for tree in (flagged, labelled)] == [1, 2]


def test_edits_keep_the_cutoff_and_the_labels_of_the_nodes_that_remain():
    tree = risk_tree()
    deep = next(
        leaf.id
        for leaf in leaves_of(tree)
        if leaf.depth > 1 and tree.select(1, TRAINING)[tree.apply(TRAINING) == leaf.id].all()
    )
    decided = tree.with_cutoff(0.15).with_labels({2: "Refer", deep: "Accept"})
    for edited in (
        decided.prune(2, scoring="log_loss"),
        decided.collapse(1),
        decided.split(1, TRAINING, "z", 4),
        decided.regrow(1, TRAINING),
    ):
        assert (edited.cutoff, edited.labels) == (0.15, {2: "Refer"})
        assert ((edited.predict(LATER) == "bad") == (edited.predict_proba(LATER)[:, 0] >= 0.15)).all()


def test_a_cutoff_does_not_change_what_is_pruned():
    tree = risk_tree()
    assert (tree.with_cutoff(0.05).prune(4).apply(LATER) == tree.prune(4).apply(LATER)).all()


def test_select_gives_the_rows_that_meet_a_nodes_conditions():
    tree, known = risk_tree(), LATER.dropna()
    for node in tree.nodes[1:]:
        split = node.parent
        takes_branch = (known[split.column] > split.threshold) == bool(split.children.index(node))
        assert tree.select(node.id, known).tolist() == (tree.select(split.id, known) & takes_branch).tolist()
    assert tree.select(0, LATER).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: tree.with_cutoff(10), "cutoff must be a number of 0 or more and at most 1"),
        (lambda tree: tree.with_cutoff(float("nan")), "cutoff must be"),
        (lambda tree: tree.with_labels({99: "Refer"}), "no node 99"),
        (lambda tree: tree.with_labels({1: 5}), "must be text"),
        (lambda tree: tree.with_labels(["Refer"]), "by node id"),
        (lambda tree: tree.select(99, ROWS), "no node 99"),
        (lambda tree: risk_tree("grade").with_cutoff(0.1), "Name it with `event`"),
        (lambda tree: risk_tree("amount").with_cutoff(0.1), "regression tree has no event"),
    ],
)
def test_mistakes_are_named(steps, call, message):
    with pytest.raises(penjing.Error, match=message):
        call(steps)


def test_a_leaf_whose_rate_would_not_reach_the_cutoff_shows_the_probability_that_does():
    # The event weighs twice as much, so three in ten have a probability of 6 / 13.
    tree = penjing.fit(STEPS, "y", algorithm="cart", class_weight={"bad": 2}).with_cutoff(0.4)
    leaves = [box.lines for box in Picture(tree.to_svg()).node_boxes if box.kind == "leaf"]
    assert sorted(leaves) == [
        ["bad", "bad: 30.0%", "10 rows", "probability 0.462"],
        ["bad", "bad: 60.0%", "10 rows"],
        ["good", "bad: 10.0%", "10 rows"],
    ]
