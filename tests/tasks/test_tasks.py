"""What every task must do. A new one is tested here as soon as it is listed in `TASKS`."""

import numpy as np
import pytest

import penjing
from penjing.column import Column
from penjing.kernels import Slots
from penjing.tasks import TASKS, task_for
from penjing.tasks.classification import Classification

TARGETS = {"category": Column("y", "category", ("a", "b", "c")), "number": Column("y", "number")}
VALUES, WEIGHTS = np.array([0, 2, 2, 1, 2, 0, 2]), np.array([1, 2, 0.5, 1, 3, 1, 1])
each_criterion = pytest.mark.parametrize(
    "task",
    [
        task_for(TARGETS[kind.target_kind], name).scored_by(scoring)
        for kind in TASKS
        for name in kind.criteria
        for scoring in kind.scorings
    ],
    ids=lambda t: f"{t.criterion}-{t.scoring}",
)


def sums_of(task, targets, weights):
    sums, rows = np.zeros((1, task.n_sums)), np.arange(len(targets), dtype=np.int32)
    slots = Slots(rows, weights, *task.slot_arrays(len(rows)), spans=np.array([[0, len(rows)]], np.intp))
    task.sum_slots(targets.astype(task.target_dtype), slots, sums)
    return sums


def other_answers(task):
    """The answers of three nodes whose rows are not those of VALUES."""
    return [task.answers(sums_of(task, np.array([0, 1, 2, most, most]), np.ones(5))) for most in range(3)]


@each_criterion
def test_the_loss_from_sums_is_the_sum_of_the_rows_losses(task):
    sums, nodes = sums_of(task, VALUES, WEIGHTS), np.zeros(len(VALUES), np.intp)
    for answers in other_answers(task):
        prediction = answers.predictions
        assert task.loss(sums, answers)[0] == pytest.approx(WEIGHTS @ task.row_loss(VALUES, answers, nodes))
        row_fits = prediction == VALUES if task.n_classes else (VALUES - prediction) ** 2
        assert task.fit_totals(sums, prediction)[0] == pytest.approx(WEIGHTS @ row_fits)


@each_criterion
def test_no_answer_loses_less_than_the_tasks_own(task):
    sums = sums_of(task, VALUES, WEIGHTS)
    assert task.predict_from_outputs(task.outputs(sums)) == task.predict(sums)
    assert task.risks(sums) == pytest.approx(task.loss(sums, task.answers(sums)))
    assert all(task.risks(sums) <= task.loss(sums, other) for other in other_answers(task))


@each_criterion
def test_a_weight_is_a_count(task):
    twice = sums_of(task, np.tile(VALUES, 2), np.tile(WEIGHTS, 2))
    assert sums_of(task, VALUES, 2 * WEIGHTS) == pytest.approx(twice)


@pytest.mark.parametrize(
    ("kind", "criterion", "impurity"),
    [("category", "gini", 0.625), ("category", "entropy", 1.5), ("number", "squared_error", 0.6875)],
)
def test_impurities_worked_by_hand(kind, criterion, impurity):
    task = task_for(TARGETS[kind], criterion)
    assert task.weight_and_impurity(sums_of(task, np.array([0, 0, 1, 2]), np.ones(4))) == (4, pytest.approx(impurity))


def test_a_task_that_a_criterion_picks_gives_the_score_everywhere(monkeypatch):
    class GiniOnly(Classification):
        criteria = ("gini",)

    class Constant(Classification):
        criteria = ("entropy",)

        def score(self, metric, targets, weights, answers):
            return -123.0

    monkeypatch.setattr("penjing.tasks.TASKS", (GiniOnly, Constant))
    table = {"x": [1.5] * 10 + [7.5] * 10, "y": ["a"] * 10 + ["b"] * 10}
    options = {"algorithm": "cart", "criterion": "entropy"}
    assert penjing.cross_validate(table, "y", cv=2, **options).score == -123
    tree = penjing.fit(table, "y", prune="post", validation=table, **options)
    assert "Validation accuracy -123.0000" in tree.to_text()
    assert tree.importances(table)["x"] == 0
