import json
from datetime import date
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from helpers import nodes_of, quiet
from hypothesis import given, settings
from random_tables import seeds
from test_rules import AGES, any_problem, rows_of

import penjing
from penjing import datasets

pytestmark = quiet


def test_an_explanation_gives_the_path_the_moves_and_the_change():
    assert str(penjing.fit(AGES, "y", algorithm="cart").explain({"age": 42})).splitlines() == [
        "y: b, with probability 1.000",
        "",
        "node   branch     the row has  moves by   P(b)",
        "0      all rows                          0.333",
        "0 > 2  age > 30   42             +0.167  0.500",
        "2 > 3  age <= 45  42             +0.500  1.000",
        "",
        "Smallest change to the answer: age from 42 to 45.1 (just above 45) gives a.",
    ]


@given(seeds)
def test_the_steps_sum_to_what_predict_gives_and_the_change_does_what_it_says(seed):
    problem = any_problem(seed)
    tree = problem.fit()
    for row in rows_of(problem.new_rows)[:4]:
        explanation, (answer,) = tree.explain(row), tree.predict(row)
        figure = answer if problem.regression else tree.predict_proba(row)[0, tree.classes.index(answer)]
        assert explanation.prediction == answer
        assert explanation.baseline + sum(step.contribution for step in explanation.path) == pytest.approx(figure)
        assert explanation.baseline + sum(explanation.contributions.values()) == pytest.approx(figure)
        assert tree.apply(row)[0] in [0, *(step.node for step in explanation.path)]
        for step in explanation.path:
            assert step.value == row[step.column]
            assert step.note or step.value not in (None, "new")
        if change := explanation.change:
            assert tree.predict(row | change.values)[0] == change.prediction != answer
        assert str(explanation)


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


@settings(max_examples=80)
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


@pytest.mark.parametrize(
    ("options", "row", "said"),
    [
        ({}, {"city": "Pune"}, "city = Pune is a new level, unseen in training, so it goes with all other values."),
        ({}, {"city": None}, "city is missing, so the row takes the branch with most training rows."),
        ({"algorithm": "id3"}, {"city": "Pune"}, "new level, unseen in training, so the row goes down every branch"),
        ({"missing": "surrogate"}, {"city": None, "z": 9}, "so a surrogate decides: z > 5.5 (the row has 9)."),
        ({"missing": "surrogate"}, {"city": None, "z": None}, "no surrogate can decide, so the row takes the branch"),
    ],
)
def test_it_says_what_happened_at_a_missing_or_unseen_value(options, row, said):
    table = {"city": ["Oslo", "Oslo", "Oslo", "Lima", "Lima"], "z": [1, 2, 3, 8, 9]}
    assert said in str(penjing.fit(table, list("aaabb"), **{"algorithm": "cart"} | options).explain(row))


def test_it_says_when_the_way_of_missing_values_was_learned():
    tree = penjing.fit({"x": [1, 2, None, 8, 9, 10, 11]}, list("aaabbbb"), algorithm="cart")
    assert "training learned" in tree.explain({"x": None}).path[0].note


def test_a_fractional_row_is_shared_as_in_the_book():
    tree = penjing.fit(datasets.load("watermelon-2.0-alpha"), algorithm="id3")
    melon = pd.read_csv(datasets.load("watermelon-2.0-alpha")).iloc[7]
    shares = [step.share for step in tree.explain(melon).path if step.parent == 0]
    assert shares == pytest.approx([7 / 15, 5 / 15, 3 / 15])


def test_an_empty_branch_and_costs_are_explained():
    tree = penjing.fit(datasets.load("watermelon-2.0"), algorithm="id3")
    assert "No training row reached" in str(
        tree.explain({"纹理": "清晰", "根蒂": "稍蜷", "色泽": "浅白", "触感": None})
    )
    wary = penjing.fit(AGES, "y", algorithm="cart", max_depth=0, costs={"b": {"a": 9}}).explain({"age": 1})
    assert (wary.prediction, wary.probability) == ("b", pytest.approx(1 / 3))
    assert "least expected cost" in str(wary)


def test_a_row_comes_in_any_form():
    tree = penjing.fit(AGES, "y", algorithm="cart")
    frame = pd.DataFrame({"other": [1], "age": [42]})
    for row in (
        {"age": 42},
        {"age": [42]},
        [{"age": "42"}],
        [42],
        (42,),
        [[42]],
        np.array([42.0]),
        frame,
        frame.iloc[0],
    ):
        assert [step.value for step in tree.explain(row).path] == [42, 42]
    for rows in (AGES, {"age": []}, []):
        with pytest.raises(penjing.Error, match="explain takes one row"):
            tree.explain(rows)
