"""A relation gets the predictions that its rows get in memory."""

import duckdb
import numpy as np
import pytest
from engine_checks import TRAINING, VALIDATION, columns_for, fit_with_warnings, flat

import penjing


@pytest.mark.parametrize(("algorithm", "target"), [("c45", "grade"), ("rpart", "grade"), ("cart", "amount")])
def test_a_relation_is_answered_and_scored_as_its_rows_are_in_memory(connection, algorithm, target):
    tree = penjing.fit(TRAINING, algorithm=algorithm, max_depth=3, **columns_for(target))
    relation = connection.from_df(VALIDATION)
    answered = tree.apply(tree.predict(relation))
    assert answered.columns == [*VALIDATION, "prediction", "leaf"]
    assert answered.df()["prediction"].tolist() == pytest.approx(tree.predict(VALIDATION).tolist())
    assert answered.df()["leaf"].tolist() == tree.apply(VALIDATION).tolist()
    if tree.classes:
        np.testing.assert_allclose(tree.predict_proba(relation).df().iloc[:, -3:], tree.predict_proba(VALIDATION))
    ours, theirs = (tree.evaluate(rows, sample_weight="weight").to_dict() for rows in (relation, VALIDATION))
    assert flat(ours) == pytest.approx(flat(theirs), rel=1e-3 if algorithm == "c45" else 1e-6)


def test_a_relation_that_cannot_be_answered_says_why(connection):
    tree, relation = (
        penjing.fit({"age": [1, 2], "y": ["a", "b"]}, "y", algorithm="cart"),
        connection.sql("SELECT '1' AS age"),
    )
    with pytest.raises(penjing.Error, match="'age' held number values in training"):
        tree.predict(relation)
    with pytest.raises(penjing.Error, match="No column named 'age' in the relation"):
        tree.predict(relation.select("age AS years"))
    with pytest.warns(penjing.DataWarning, match="prediction_2"):
        assert tree.predict(connection.sql("SELECT 2 AS age, 0 AS Prediction")).fetchall() == [(2, 0, "b")]


def test_a_relation_with_durations_is_answered():
    relation = duckdb.sql("SELECT to_hours(i) AS wait, i < 2 AS y FROM range(4) t(i)")
    answered = fit_with_warnings(relation, target="y")[0].predict(relation)
    assert answered.columns == [*relation.columns, "prediction"]
    assert answered.select("prediction").fetchall() == [(True,), (True,), (False,), (False,)]
