import json
from datetime import date
from itertools import combinations, product

import numpy as np
import pytest
from helpers import nodes_of, quiet
from hypothesis import given, settings
from random_tables import AGES, any_problem, rows_of, seeds

import penjing

pytestmark = quiet


def fewest_columns_by_brute_force(problem, tree, row):
    """None if no two columns can change the answer."""
    choices = {name: levels or (np.arange(-82, 83) / 8).tolist() for name, levels in problem.levels.items()}
    thresholds = [(node.column, node.threshold) for node in nodes_of(tree) if node.threshold is not None]
    coarse = {
        name: levels or [0, *(t + step for column, t in thresholds if column == name for step in (0, 1 / 16))]
        for name, levels in problem.levels.items()
    }
    for count, values in ((1, choices), (2, coarse)):
        rows = [
            row | dict(zip(names, cells, strict=True))
            for names in combinations(row, count)
            for cells in product(*(values[name] for name in names))
        ]
        answers, (answer,) = tree.predict(rows) if rows else [], tree.predict(row)
        if any(abs(other - answer) > 1e-7 if problem.regression else other != answer for other in answers):
            return count
    return None


@settings(max_examples=settings.default.max_examples // 3)
@given(seeds)
def test_no_change_to_fewer_columns_would_do(seed):
    problem = any_problem(seed)
    tree = problem.fit()
    for row in rows_of(problem.new_rows)[:3]:
        fewest, explanation = fewest_columns_by_brute_force(problem, tree, row), tree.explain(row)
        goes_whole = problem.options["missing"] == "learned" or not {None, "new"} & set(row.values())
        if fewest == 1 or (fewest == 2 and goes_whole):
            assert len(explanation.change.values) <= fewest


def test_two_columns_change_where_one_is_not_enough():
    table = {"a": [0, 0, 10, 10], "b": list("pqpq"), "y": list("nnny")}
    for missing in ("learned", "fractional", "surrogate"):
        change = penjing.fit(table, "y", algorithm="cart", missing=missing).explain({"a": 0, "b": "p"}).change
        assert (change.values, change.prediction) == ({"a": 5.01, "b": "q"}, "y")


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_the_nearer_boundary_is_chosen_whatever_the_units(unit):
    grid = list(product(range(0, 50, 10), repeat=2))
    table = {"a": [a * unit for a, _ in grid], "b": [b for _, b in grid]}
    tree = penjing.fit(table, [10 <= a <= 30 and 10 <= b <= 30 for a, b in grid], algorithm="cart")
    assert list(tree.explain({"a": 33 * unit, "b": 20}).change.values) == ["a"]
    assert tree.explain({"a": 20 * unit, "b": 7}).change.values == {"b": 5}


def test_a_change_fits_between_neighbouring_floats_and_comes_back_from_infinity():
    close = [1.0, np.nextafter(1, 2), np.nextafter(np.nextafter(1, 2), 2)]
    tree = penjing.fit({"x": close}, list("aba"), algorithm="cart")
    assert tree.explain({"x": 0.0}).change.values == {"x": close[1]}
    explanation = penjing.fit(AGES, "y", algorithm="cart").explain({"age": np.inf})
    assert explanation.change.values == {"age": 45}
    assert json.dumps(explanation.to_dict(), allow_nan=False)


def test_a_date_changes_by_whole_days():
    tree = penjing.fit({"day": [date(2024, 3, 1), date(2024, 3, 11)]}, ["a", "b"], algorithm="cart")
    assert tree.explain({"day": "2024-01-01"}).change.values == {"day": date(2024, 3, 7)}


def test_a_value_is_blanked_or_filled_where_only_that_matters():
    tree = penjing.fit({"x": [1, 2, None, None]}, list("aabb"), algorithm="cart")
    assert tree.explain({"x": 1}).change.values == {"x": None}
    assert tree.explain({"x": None}).change.prediction == "a"


def test_a_tree_with_one_answer_has_no_change():
    for depth in (0, 1):
        explanation = penjing.fit({"x": [1, 1, 2, 2, 2]}, list("aaaab"), algorithm="cart", max_depth=depth).explain(
            {"x": 1}
        )
        assert explanation.change is None
        assert str(explanation).endswith("No change to the row's values gives another answer.")
