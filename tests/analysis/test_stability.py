import numpy as np
import pandas as pd
import pytest
from risk_tables import FEATURES, TRAINING
from sklearn.tree import DecisionTreeClassifier

import penjing

STUMP = {"algorithm": "cart", "max_depth": 1}


def rivals_table():
    """Two columns that tell about as much as each other, and one of noise."""
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=["a", "b", "noise"])
    return frame.assign(y=frame.a + frame.b + rng.normal(size=300) > 0)


def test_the_figures_agree_with_a_bootstrap_of_scikit_learn_trees():
    table, rng = rivals_table(), np.random.default_rng(0)
    x, y = table[["a", "b", "noise"]].to_numpy(), table.y.to_numpy()
    own = DecisionTreeClassifier(max_depth=1).fit(x, y)
    samples = [rng.integers(len(x), size=len(x)) for _ in range(300)]
    refits = [DecisionTreeClassifier(max_depth=1).fit(x[rows], y[rows]) for rows in samples]
    on_a = [refit.tree_.threshold[0] for refit in refits if refit.tree_.feature[0] == 0]

    found = penjing.stability(table, "y", n_repeats=300, **STUMP)
    by_name = {column.column: column for column in found}
    # The two bootstraps draw different samples, so they agree only to within a few standard errors.
    assert 0.1 < by_name["a"].root == pytest.approx(len(on_a) / 300, abs=0.1)
    assert by_name["a"].root + by_name["b"].root == pytest.approx(1)
    assert (by_name["noise"].used, by_name["noise"].threshold_median) == (0, None)
    spread = [by_name["a"].threshold_low, by_name["a"].threshold_median, by_name["a"].threshold_high]
    assert spread == pytest.approx(np.quantile(on_a, [0.1, 0.5, 0.9]), abs=0.25)
    changes = np.mean([refit.predict(x) != own.predict(x) for refit in refits], axis=0)
    assert found.answer_changes == pytest.approx(changes.mean(), abs=0.04)
    assert np.corrcoef(found.row_changes, changes)[0, 1] > 0.95


def test_a_clear_split_never_changes():
    found = penjing.stability({"x": [1] * 20 + [3] * 20, "z": [1, 2] * 20}, ["a"] * 20 + ["b"] * 20, **STUMP)
    assert [(c.column, c.root, c.used, c.threshold_low, c.threshold_high) for c in found] == [
        ("x", 1, 1, 2, 2),
        ("z", 0, 0, None, None),
    ]
    assert (found.answer_changes, found.mean_move, found.leaves) == (0, 0, [2] * 30)


def test_the_seed_decides_the_samples():
    runs = [penjing.stability(rivals_table(), "y", n_repeats=8, random_state=seed, **STUMP) for seed in (0, 0, 1)]
    assert runs[0].to_dict() == runs[1].to_dict() != runs[2].to_dict()


def test_a_cutoff_shows_changes_that_the_majority_answer_hides():
    options = {"features": FEATURES, "n_repeats": 10, "min_samples_leaf": 200, "algorithm": "cart"}
    plain, decided = (penjing.stability(TRAINING, "outcome", cutoff=cutoff, **options) for cutoff in (None, 0.15))
    assert plain.answer_changes == 0 < decided.answer_changes
    assert "give a `cutoff`" in str(plain)


@pytest.mark.filterwarnings("ignore::penjing.DataWarning")
def test_row_changes_line_up_with_a_table_that_has_rows_with_no_target():
    found = penjing.stability({"x": [1, 1, 5, 9, 9]}, ["a", "a", None, "b", "b"], n_repeats=3, **STUMP)
    np.testing.assert_array_equal(found.row_changes, [0, 0, np.nan, 0, 0])


def test_regression_reports_how_far_predictions_move():
    found = penjing.stability(TRAINING, "amount", features=FEATURES, n_repeats=5, **STUMP)
    assert (found.answer_changes, found.row_changes) == (None, None)
    assert 0 < found.mean_move < TRAINING["amount"].std()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"n_repeats": 0}, "n_repeats must be"), ({"cutoff": 10}, "cutoff must be"), ({"engine": "duckdb"}, "in memory")],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(penjing.Error, match=message):
        penjing.stability(rivals_table(), "y", **STUMP, **options)


def test_whole_weights_do_not_leak_a_rows_copies_into_other_folds():
    weights = [2] + [1] * (len(TRAINING) - 1)
    found = penjing.stability(
        TRAINING, "outcome", features=FEATURES, algorithm="cart", prune="cv", n_repeats=4, sample_weight=weights
    )
    # A tree that is tested on copies of its own rows keeps about a hundred leaves.
    assert max(found.leaves) < 30


def test_a_column_of_0_and_1_has_no_threshold():
    (column,) = penjing.stability({"owner": [0, 1] * 200}, ["a", "b"] * 200, n_repeats=2, effort=0)
    assert (column.root, column.threshold, column.threshold_median) == (1, None, None)
