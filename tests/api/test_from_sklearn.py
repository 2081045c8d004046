import numpy as np
import pandas as pd
import pytest
from export_runs import check_onnx, check_python, check_sql, in_sqlite
from helpers import nodes_of
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import penjing


def table(seed, blank):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.normal(size=120) * 10.0 ** rng.integers(-3, 9), rng.integers(0, 4, 120), rng.random(120)])
    return np.where(rng.random(x.shape) < blank, np.nan, x), rng


def around_thresholds(fitted, tree, x):
    """The rows, the same with blanks, and rows at each split with values about both libraries' thresholds."""
    rows, paths = (
        [*x, *np.where(np.random.default_rng(0).random(x.shape) < 0.3, np.nan, x)],
        fitted.decision_path(x).toarray(),
    )
    for node in nodes_of(tree):
        for cut in [node.threshold, fitted.tree_.threshold[node.id]] if node.threshold is not None else []:
            for value in np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf), np.float32(cut):
                rows.append(x[paths[:, node.id].argmax()].copy())
                rows[-1][fitted.tree_.feature[node.id]] = value
    return np.array(rows)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "make",
    [
        DecisionTreeClassifier,
        ExtraTreeClassifier,
        DecisionTreeRegressor,
        lambda **more: DecisionTreeClassifier(criterion="log_loss", class_weight="balanced", max_leaf_nodes=9, **more),
    ],
)
def test_it_predicts_as_the_original_does(make, seed, tmp_path):
    x, rng = table(seed, blank=0.2 * (seed % 2))
    fitted = make(random_state=seed)
    regression = isinstance(fitted, DecisionTreeRegressor)
    y = rng.normal(size=120) if regression else rng.choice(["a", "b", "c"], 120)
    fitted.fit(x, y, sample_weight=rng.choice([0.1, 0.2, 0.3], 120) if seed > 2 else None)
    penjing.from_sklearn(fitted).save(tmp_path / "tree.json")
    for tree in penjing.from_sklearn(fitted), penjing.load(tmp_path / "tree.json"):
        rows = around_thresholds(fitted, tree, x)
        assert tree.apply(rows).tolist() == fitted.apply(rows).tolist()
        assert tree.predict(rows).tolist() == fitted.predict(rows).tolist()
        if not regression:
            np.testing.assert_allclose(tree.predict_proba(rows), fitted.predict_proba(rows), rtol=3e-9)


def test_a_tie_that_rounding_settled_keeps_its_winner():
    fitted = DecisionTreeClassifier().fit([[0]] * 3, ["a", "b", "b"], sample_weight=[0.3, 0.1, 0.2])
    assert penjing.from_sklearn(fitted).predict([[0]]).tolist() == fitted.predict([[0]]).tolist() == ["b"]


def test_names_counts_and_classes_come_along():
    frame = pd.DataFrame({"age": [1, 2, np.nan, np.nan, np.nan], "size": 0.0})
    tree = penjing.from_sklearn(DecisionTreeClassifier().fit(frame, [True, True, False, False, False]), target="sold")
    assert [child.condition for child in tree.root.children] == ["age is not missing", "age is missing"]
    assert (tree.classes, tree.root.counts.tolist()) == ([False, True], [3, 2])
    assert str(tree).startswith("sold: classification by scikit-learn, 2 leaves")
    assert tree.predict(frame[["size", "age"]]).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize("make", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_impurities_and_gains_are_the_originals(make):
    x, rng = table(0, blank=0)
    fitted = make(max_depth=3, random_state=0).fit(x, rng.integers(0, 3, 120))
    impurity, weight = fitted.tree_.impurity, fitted.tree_.weighted_n_node_samples
    for node in penjing.from_sklearn(fitted).nodes:
        assert node.impurity == pytest.approx(impurity[node.id])
        after = sum(weight[child.id] * impurity[child.id] for child in node.children) / weight[node.id]
        assert node.gain == (None if node.is_leaf else pytest.approx(impurity[node.id] - after))


def test_an_imported_tree_exports_and_prunes():
    x, rng = table(0, blank=0.2)
    fitted = RandomForestClassifier(1, max_depth=4, random_state=0).fit(x, rng.integers(0, 2, 120)).estimators_[0]
    tree = penjing.from_sklearn(fitted, features=["p", "q", "r"])
    rows = dict(zip("pqr", around_thresholds(fitted, tree, x).T.tolist(), strict=True))
    check_python(tree, rows)
    check_onnx(tree, rows)
    check_sql(in_sqlite, "sqlite", tree, rows)
    assert tree.prune(3).n_leaves <= 3 < tree.n_leaves


def test_medians_are_kept_with_a_warning():
    fitted = DecisionTreeRegressor(criterion="absolute_error", max_depth=1).fit([[0]] * 3 + [[1]], [1, 2, 9, 50])
    with pytest.warns(penjing.DataWarning, match="does not keep its squared errors"):
        assert penjing.from_sklearn(fitted).predict([[0], [1]]).tolist() == [2, 50]


@pytest.mark.parametrize(
    ("fitted", "options", "message"),
    [
        (DecisionTreeClassifier(), {}, "Fit it first"),
        (RandomForestClassifier(1).fit([[0], [1]], [0, 1]), {}, r"forest.estimators_\[0\]"),
        (DecisionTreeRegressor().fit([[0], [1]], [[0, 1], [1, 0]]), {}, "predicts 2 targets"),
        (DecisionTreeClassifier().fit([[0]] * 2, [0, 1], sample_weight=[-1, 3]), {}, "negative weights"),
        (DecisionTreeRegressor().fit([[0], [1]], [0, 1]), {"features": ["a", "b"]}, "1 different name"),
        (penjing.TreeClassifier(algorithm="cart").fit([[0], [1]], [0, 1]), {}, "penjing's own"),
    ],
)
def test_what_is_not_one_tree_is_refused(fitted, options, message):
    with pytest.raises(penjing.Error, match=message):
        penjing.from_sklearn(fitted, **options)
