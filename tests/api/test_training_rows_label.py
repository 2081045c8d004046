"""A score on the rows that a tree was grown on says so."""

import numpy as np
import pandas as pd
import pytest
from helpers import run

import penjing

LABEL = "These look like the rows that the tree was grown on"


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
@pytest.mark.parametrize(("name", "algorithm"), [("penguins", "c45"), ("penguins", "rpart"), ("concrete", "cart")])
def test_evaluate_labels_the_training_rows_and_not_as_many_others(name, algorithm, engine):
    table = penjing.datasets.load(name)
    tree = penjing.fit(table, algorithm=algorithm, max_depth=3)
    resampled = pd.read_csv(table).sample(frac=1, replace=True, random_state=0)
    assert LABEL in str(tree.evaluate(table, engine=engine))
    assert LABEL not in str(tree.evaluate(resampled, engine=engine))


def test_fit_labels_a_test_table_that_is_its_training_table():
    fit = ["fit", "loans", "--algorithm", "cart", "--max-depth", "2", "--no-score", "--test"]
    assert LABEL in run(*fit, "loans").stdout
    assert LABEL not in run(*fit, "loans-test").stdout


@pytest.mark.parametrize("algorithm", ["auto", "cart", "rpart"])
def test_a_large_hold_out_of_the_same_size_is_not_taken_for_the_training_rows(algorithm):
    def table(seed):
        x, z, noise = np.random.default_rng(seed).random((3, 20_000))
        return {"x": x, "z": z, "y": x + noise > 1}

    tree = penjing.fit(table(0), "y", algorithm=algorithm, max_depth=2)
    assert LABEL in str(tree.evaluate(table(0)))
    assert not any(LABEL in str(tree.evaluate(table(seed))) for seed in range(1, 6))
