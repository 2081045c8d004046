import numpy as np
import pytest
from helpers import quiet
from random_tables import AGES
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import penjing

pytestmark = quiet


@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_importances_by_gain_are_scikit_learns(peer):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 4)).astype(np.float32).astype(float)
    y = x[:, 2] + x[:, 0] / 2 + rng.normal(size=500) / 2
    y = y > 0 if peer is DecisionTreeClassifier else y
    found = penjing.fit(x, y, algorithm="cart", max_depth=3).importances()
    assert [found[f"x{j}"] for j in range(4)] == pytest.approx(peer(max_depth=3).fit(x, y).feature_importances_)
    assert list(found)[:2] == ["x2", "x0"]


def test_shuffling_the_column_that_decides_costs_half_the_accuracy_and_leaves_the_table_alone():
    x = np.random.default_rng(0).normal(size=(4000, 2))
    y, before = x[:, 1] > 0, x.copy()
    tree = penjing.fit(x, y, algorithm="cart")
    found = tree.importances(x, y)
    assert found == {"x1": pytest.approx(0.5, abs=0.02), "x0": 0}
    assert found == tree.importances(x, y) != tree.importances(x, y, random_state=1)
    assert list(found.to_frame()) == ["column", "gain", "permutation", "spread", "forced"]
    assert (x == before).all()


def test_importances_of_a_leaf_are_zero_and_bad_requests_are_refused():
    assert penjing.fit(AGES, "y", algorithm="cart", max_depth=0).importances(AGES) == {"age": 0}
    tree = penjing.fit({"x": [1, 2]}, [0.5, 1.5], algorithm="cart")
    with pytest.raises(penjing.Error, match="no R² to lose"):
        tree.importances({"x": [1, 2]}, [1.5, 1.5])
    with pytest.raises(penjing.Error, match="n_repeats must be"):
        tree.importances(n_repeats=0)
