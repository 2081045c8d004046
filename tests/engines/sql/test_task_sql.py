"""Each task's sums and metrics in SQL are those of the rows themselves."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import penjing
from penjing.column import Column
from penjing.engines.dispatch import connected
from penjing.engines.sql.node_rows import SqlRows
from penjing.engines.sql.task_sql import sql_for
from penjing.options import EngineOptions
from penjing.tasks import TASKS
from penjing.tree.schema import Schema


def test_guessing_is_scored_by_the_training_shares_whatever_the_tree_smooths_or_weighs():
    frame = pd.DataFrame({"x": range(4), "y": list("abbb")})
    entropy = -(0.25 * np.log(0.25) + 0.75 * np.log(0.75))
    for options in ({"effort": 0}, {"algorithm": "cart", "class_weight": "balanced"}):
        scores = penjing.fit(frame, "y", **options).evaluate(duckdb.from_df(frame))
        assert scores.baseline.log_loss == pytest.approx(entropy)


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_every_task_has_its_queries(task):
    instance = task(Column("y", task.target_kind), task.criteria[0], task.metric)
    assert sql_for(instance).task is instance


@pytest.mark.parametrize(
    ("target", "targets", "expected"),
    [
        (Column("y", "category", ("a", "b", "c")), [2, 0, 2], [2, 0, 2]),
        # The deviations from the mean are -2, 0 and 2. Squares about zero would lose them all to rounding.
        (Column("y", "number"), [1e12 - 2, 1e12, 1e12 + 2], [4, 1e12, 8]),
    ],
)
def test_the_root_has_the_sums_worked_by_hand(target, targets, expected):
    schema = Schema((), target, ())
    with connected("duckdb", None, EngineOptions()) as backend:
        query = backend.upload({"y": np.array(targets), "w": np.array([1.0, 2.0, 1.0])})
        sums = SqlRows(backend, schema, query, weighted=True).root_sums(sql_for(schema.task))
    assert sums.tolist() == [expected]
