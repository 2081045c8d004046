"""Whole-number weights are shared among folds as the rows that they count would be."""

import numpy as np
import pandas as pd
import pytest
from helpers import quiet, shape

import penjing
from penjing.options import Options
from penjing.score import folds
from penjing.tables.training_table import read_examples

pytestmark = quiet
COUNTS = pd.DataFrame(
    {
        "deck": list("aaaabbbbcccc"),
        "sex": list("ffmm") * 3,
        "lived": ["yes", "no"] * 6,
        "n": [140, 5, 60, 120, 90, 15, 25, 150, 90, 110, 90, 420],
    }
)
ROWS = COUNTS.loc[COUNTS.index.repeat(COUNTS["n"])].drop(columns="n")
# Always answering each group's commoner outcome.
BEST_ACCURACY = COUNTS.groupby(["deck", "sex"])["n"].max().sum() / COUNTS["n"].sum()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"effort": 0},
        {"class_weight": "balanced", "effort": 1},
        {"algorithm": "cart", "prune": "cv"},
        {"algorithm": "cart", "prune": "post", "validation": 0.3},
    ],
    ids=str,
)
def test_a_table_of_counts_gives_the_tree_of_its_rows(options):
    tree = penjing.fit(COUNTS, "lived", sample_weight="n", **options)
    assert tree.n_leaves > 2 and shape(tree) == shape(penjing.fit(ROWS, "lived", **options))


def test_cross_validation_gives_the_scores_of_its_rows():
    counted = penjing.cross_validate(COUNTS, "lived", sample_weight="n", algorithm="rpart")
    assert counted.fold_scores == pytest.approx(penjing.cross_validate(ROWS, "lived", algorithm="rpart").fold_scores)
    assert not counted.too_few_rows


@pytest.mark.parametrize("times", [1, 10**9])
@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_counts_of_any_size_are_scored_fairly_in_each_engine(engine, times):
    table = COUNTS.assign(n=COUNTS["n"] * times)
    result = penjing.cross_validate(table, "lived", sample_weight="n", engine=engine, cv=3)
    assert result.score == pytest.approx(BEST_ACCURACY, abs=0.03) and result.leaves >= 4


@pytest.mark.parametrize("times", [1, 10**9])
def test_each_counted_row_is_tested_once_and_trained_on_otherwise(times):
    counts = COUNTS["n"].to_numpy() * times
    examples, _ = read_examples(COUNTS.assign(n=counts), "lived", Options(sample_weight="n"))
    drawn = folds.folds(examples, 5, seed=0)
    assert (sum(test for _, test in drawn) == counts).all()
    for training, test in drawn:
        assert (training + test == counts).all() and test.sum() == pytest.approx(counts.sum() / 5, rel=0.01)


def test_importances_shuffle_the_counted_rows():
    tree = penjing.fit(ROWS, "lived", effort=0)
    expected = dict(tree.importances(ROWS))
    assert dict(tree.importances(COUNTS, sample_weight="n")) == pytest.approx(expected)
    assert dict(tree.importances(COUNTS.assign(n=COUNTS["n"] * 10**9), sample_weight="n")) == pytest.approx(
        expected, rel=0.2
    )


@pytest.mark.filterwarnings("error")
def test_whole_weights_that_look_like_exposures_get_a_warning():
    rng = np.random.default_rng(0)
    X, y, exposure = rng.normal(size=(60, 2)), rng.normal(size=60), rng.integers(50, 500, 60)
    for effort in (0, 1):
        with pytest.warns(penjing.DataWarning, match="divide them by their mean"):
            penjing.fit(X, y, sample_weight=exposure, effort=effort, max_depth=2)
    assert penjing.fit(X, y, sample_weight=exposure / exposure.mean(), effort=0).n_leaves <= 2
    assert penjing.fit(pd.concat([COUNTS] * 3), "lived", sample_weight="n", effort=0).n_leaves > 2


def test_other_weights_and_given_folds_keep_each_row_whole():
    halves = penjing.cross_validate(
        COUNTS.assign(n=COUNTS["n"] + 0.5), "lived", sample_weight="n", algorithm="cart", cv=12
    )
    # A row that is left out leaves only the other outcome in its group.
    assert halves.score == 0 and halves.too_few_rows
    given = [(np.arange(1, 12), [0])]
    assert penjing.cross_validate(COUNTS, "lived", sample_weight="n", algorithm="cart", cv=given).score == 0
