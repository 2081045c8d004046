"""Segments and cut-offs agree with pandas, SciPy and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import DATA
from risk_tables import LATER, ROUTINGS, TRAINING, WEIGHTINGS, risk_tree, visits
from scipy import optimize, stats
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier

import penjing

SOURCES = pytest.mark.parametrize("on_table", [False, True], ids=["training", "table"])


def counted(tree, missing, weights, on_table, **options):
    """The segments as a frame by node, and the same rows at their leaves."""
    segments = tree.segments(LATER, sample_weight=weights, **options) if on_table else tree.segments(**options)
    return segments.to_frame().set_index("node"), visits(tree, LATER if on_table else TRAINING, missing, weights)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected.reindex(found.index), rtol=1e-9, atol=1e-12)


@SOURCES
@WEIGHTINGS
@ROUTINGS
@pytest.mark.parametrize(("target", "event"), [("outcome", "bad"), ("outcome", "good"), ("grade", "b")])
def test_rates_agree_with_a_group_by(target, event, missing, weights, on_table):
    frame, rows = counted(risk_tree(target, missing, weights), missing, weights, on_table, event=event)
    totals = rows.assign(events=rows.w * (rows[target] == event)).groupby("node")[["w", "events"]].sum()
    rates, in_order = totals.events / totals.w, totals.reindex(frame.index)
    assert_close(frame.rows, totals.w)
    assert_close(frame.share, totals.w / totals.w.sum())
    assert_close(frame.events, totals.events)
    assert_close(frame.rate, rates)
    assert_close(frame.lift, rates / (totals.events.sum() / totals.w.sum()))
    assert_close(frame.cumulative_share, in_order.w.cumsum() / totals.w.sum())
    assert_close(frame.cumulative_gain, in_order.events.cumsum() / totals.events.sum())
    assert frame["training_rate" if on_table else "rate"].is_monotonic_decreasing


@pytest.mark.parametrize("weights", ["one", "count"])
def test_intervals_are_scipys_wilson_intervals(weights):
    for segment in risk_tree(weights=weights).segments():
        interval = stats.binomtest(round(segment.events), round(segment.rows)).proportion_ci(method="wilson")
        assert (segment.rate_low, segment.rate_high) == pytest.approx(interval)


@SOURCES
@ROUTINGS
def test_weights_that_are_not_counts_give_intervals_for_each_leafs_effective_size(missing, on_table):
    tree = pickle.loads(pickle.dumps(risk_tree(missing=missing, weights="weight")))
    frame, rows = counted(tree, missing, "weight", on_table)
    sizes = rows.groupby("node").w.sum() ** 2 / (rows.w * rows.weight).groupby(rows.node).sum()
    for segment in frame.itertuples():
        size = sizes[segment.Index]

        def excess(rate, segment=segment, size=size):
            """Zero where the score test just rejects this rate."""
            return (segment.rate - rate) ** 2 - stats.norm.ppf(0.975) ** 2 * rate * (1 - rate) / size

        assert segment.rate_high == pytest.approx(optimize.brentq(excess, segment.rate + 1e-9, 1))


def test_the_scale_of_such_weights_does_not_change_the_intervals():
    tree = risk_tree()
    small, large = (tree.segments(LATER, sample_weight=LATER["weight"] * scale) for scale in (1e-3, 777.7))
    assert [s.rate_low for s in small] == pytest.approx([s.rate_low for s in large])
    assert "weight" in str(small).splitlines()[2] and "rows" not in str(small).splitlines()[2]


@WEIGHTINGS
@ROUTINGS
@pytest.mark.parametrize(("target", "event"), [("outcome", "bad"), ("grade", "b")])
def test_auc_and_ks_agree_with_scikit_learn(target, event, missing, weights):
    tree = risk_tree(target, missing, weights)
    segments = tree.segments(LATER, event=event, sample_weight=weights)
    given = LATER[target] == event, tree.predict_proba(LATER)[:, list(tree.classes).index(event)]
    false_rates, true_rates, _ = metrics.roc_curve(*given, sample_weight=LATER[weights])
    assert segments.auc == pytest.approx(metrics.roc_auc_score(*given, sample_weight=LATER[weights]))
    assert segments.ks == pytest.approx(np.abs(true_rates - false_rates).max())


def test_training_auc_and_ks_agree_with_scikit_learn_and_scipy():
    tree = risk_tree()
    is_bad, scores = TRAINING["outcome"] == "bad", tree.predict_proba(TRAINING)[:, 0]
    for segments in (tree.segments(), tree.segments(LATER)):
        assert segments.training_auc == pytest.approx(metrics.roc_auc_score(is_bad, scores))
        assert segments.training_ks == pytest.approx(stats.ks_2samp(scores[is_bad], scores[~is_bad]).statistic)


@WEIGHTINGS
@ROUTINGS
@pytest.mark.parametrize(("target", "event", "other"), [("outcome", "bad", "good"), ("grade", "c", "a")])
def test_each_cutoff_does_what_its_row_says(target, event, other, missing, weights):
    tree, actual, w = risk_tree(target, missing, weights), LATER[target], LATER[weights]
    cutoffs = tree.segments(LATER, event=event, sample_weight=weights, costs={event: {other: 7}}).cutoffs
    for row in cutoffs:
        answers = tree.with_cutoff(row.cutoff, event=event).predict(LATER)
        assert row.flagged == pytest.approx(np.average(answers == event, weights=w))
        assert row.precision == pytest.approx(
            metrics.precision_score(actual == event, answers == event, sample_weight=w)
        )
        assert row.recall == pytest.approx(metrics.recall_score(actual == event, answers == event, sample_weight=w))
        costs = np.where((actual == event) & (answers == other), 7, actual != answers)
        assert row.cost == pytest.approx(np.average(costs, weights=w))
    assert len(cutoffs) == len({segment.probability for segment in tree.segments(event=event)})
    assert cutoffs[-1].flagged == pytest.approx(1)


@SOURCES
@WEIGHTINGS
@ROUTINGS
def test_means_and_quantiles_agree_with_numpy(missing, weights, on_table):
    frame, rows = counted(risk_tree("amount", missing, weights), missing, weights, on_table)
    for node, group in rows.groupby("node"):
        assert frame["mean"][node] == pytest.approx(np.average(group.amount, weights=group.w))
        for name, share in {"low": 0.1, "median": 0.5, "high": 0.9}.items():
            # Where the weight reaches the share exactly, the quantile is halfway between the targets on either side.
            ends = np.quantile(group.amount, [share - 1e-8, share + 1e-8], weights=group.w, method="inverted_cdf")
            assert frame[name][node] == pytest.approx(ends.mean())
    assert frame["training_mean" if on_table else "mean"].is_monotonic_decreasing


def test_medians_are_those_of_pandas_after_pruning_editing_and_pickling():
    tree = risk_tree("amount")
    for edited in (tree, tree.prune(3), tree.split(1, TRAINING, "z", 4), tree.regrow(2, TRAINING, max_depth=4)):
        medians = TRAINING.groupby(edited.apply(TRAINING))["amount"].median()
        assert {s.node: s.median for s in pickle.loads(pickle.dumps(edited)).segments()} == medians.to_dict()


def counts_table(**events_of_1000):
    return pd.DataFrame(
        [(level, y, n) for level, bad in events_of_1000.items() for y, n in (("bad", bad), ("good", 1000 - bad))],
        columns=["level", "y", "n"],
    )


def test_segments_whose_rate_or_order_does_not_hold_up_are_marked():
    tree = penjing.fit(counts_table(a=300, b=110, c=100, d=20), "y", algorithm="id3", sample_weight="n")
    segments = tree.segments(counts_table(a=200, b=100, c=112, d=60), sample_weight="n")
    assert [(s.rule, s.holds, s.order_holds) for s in segments] == [
        ("level = a", False, True),
        ("level = b", True, True),
        ("level = c", True, False),
        ("level = d", False, True),
    ]
    lines = str(segments).splitlines()[3:7]
    assert ["lower" in lines[0], "above 2" in lines[2], "higher" in lines[3]] == [True] * 3


def test_a_segment_that_no_row_reaches_has_no_rate_and_no_mark():
    tree = penjing.fit(counts_table(a=300, b=100), "y", algorithm="id3", sample_weight="n")
    segments = tree.segments(counts_table(b=100), sample_weight="n")
    assert (segments[0].rows, segments[0].rate, segments[0].holds) == (0, None, None)
    assert "nan" not in str(segments)


def test_only_training_rows_are_called_optimistic():
    tree = risk_tree()
    assert ["optimistic" in str(tree.segments(table)) for table in (None, TRAINING, LATER)] == [True, True, False]


def test_with_more_classes_the_event_is_by_default_the_rarest():
    assert risk_tree("grade").segments().event == TRAINING["grade"].value_counts().idxmin()


def test_class_weights_leave_rows_and_rates_real():
    table = pd.read_csv(DATA / "cases" / "reported" / "class-weight-counts" / "faults.csv")
    tree = penjing.fit(table, "state", algorithm="cart", class_weight="balanced")
    assert [(s.rows, s.rate) for s in tree.segments()] == [(4, 1), (40, 0)]
    assert sorted(rule.rows for rule in tree.rules()) == [4, 40]
    for view in (tree.to_svg(), tree.to_dot(), tree.to_html()):
        assert "40 rows" in view and "22 rows" not in view
    assert "22" not in str(tree)
    assert "Class weights" in str(tree)


def test_class_weights_and_sample_weights_are_told_apart():
    tree = risk_tree(weights="count", class_weight="balanced")
    frame, rows = counted(tree, "learned", "count", on_table=False)
    assert_close(frame.rows, rows.groupby("node").w.sum())
    assert_close(frame.events, rows[rows.outcome == "bad"].groupby("node").w.sum().reindex(frame.index, fill_value=0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: risk_tree().segments(event="Bad"), "not a class. Did you mean 'bad'"),
        (lambda: risk_tree().segments(LATER[["x", "z"]]), "No column named 'outcome'"),
        (lambda: risk_tree().segments(sample_weight="count"), "none is given"),
        (lambda: risk_tree("amount").segments().cutoffs, "regression tree has no event"),
        (lambda: risk_tree().with_cutoff(0.1).segments(event="good"), "cut-off is for another event"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(penjing.Error, match=message):
        call()


def test_a_tree_of_format_version_1_has_segments():
    tree = penjing.load(DATA / "models" / "1" / "plain.json")
    assert {s.node: s.events for s in tree.segments(event="b")} == {
        leaf.id: leaf.counts[1] for leaf in tree.root.children
    }
    assert "rate of" in str(tree)


def test_a_weight_that_is_the_same_throughout_a_leaf_leaves_its_interval_alone():
    tree = risk_tree()
    weighted = tree.segments(LATER, sample_weight=np.where(tree.select(1, LATER), 10.5, 1))
    assert [s.rate_high for s in weighted] == pytest.approx([s.rate_high for s in tree.segments(LATER)])


@pytest.mark.parametrize(
    ("fitted_with", "counted_with", "notes"),
    [("one", "one", [False, False]), ("weight", "one", [True, False]), ("count", "count", [False, True])],
)
def test_forgotten_weights_and_whole_weights_are_pointed_out(fitted_with, counted_with, notes):
    tree = risk_tree(weights=fitted_with)
    for result in (tree.segments(LATER, sample_weight=counted_with), tree.drift(LATER, sample_weight=counted_with)):
        assert ["these rows have none" in str(result), "survey weights" in str(result)] == notes


def test_a_class_of_weight_0_is_said_to_be_left_out():
    tree = risk_tree("grade", class_weight={"b": 0})
    assert sum(segment.rows for segment in tree.segments()) == (TRAINING["grade"] != "b").sum()
    for view in (tree, tree.segments(), tree.rules(), tree.drift(LATER), tree.to_svg()):
        assert "left b out of training" in str(view)


@pytest.mark.parametrize("n_rows", range(500, 901, 50))
def test_a_balanced_scikit_learn_tree_has_the_rarer_class_as_its_event(n_rows):
    rows = TRAINING.head(n_rows)
    fitted = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0)
    tree = penjing.from_sklearn(fitted.fit(rows[["x", "z"]], rows["outcome"]), target="outcome")
    assert tree.event == "bad"
    assert "fitted with weights" in str(tree.segments(LATER))


def test_one_row_is_too_few_to_say_that_a_mean_holds():
    tree = penjing.fit({"x": [1, 1, 2, 2]}, [19.5, 20.5, 9.5, 10.5], algorithm="cart", task="regression")
    segments = tree.segments({"x": [1, 2]}, [9000.0, -500.0])
    assert [(s.holds, s.check) for s in segments] == [(None, "too few rows")] * 2


def test_cutoffs_state_their_costs_and_mark_the_cheapest_and_the_one_in_use():
    table = counts_table(a=300, b=100, c=20)
    tree = penjing.fit(table, "y", algorithm="id3", sample_weight="n").with_cutoff(0.25)
    cutoffs = tree.segments(costs={"bad": {"good": 20}}).cutoffs
    assert [(row.cutoff, row.note) for row in cutoffs] == [(0.3, "in use"), (0.1, "cheapest"), (0.02, None)]
    for view in (str(cutoffs), tree.to_html(costs={"bad": {"good": 20}})):
        assert "20 for predicting good when it is bad, 1 for predicting bad when it is good." in view
