"""The rules that hold everywhere."""

import re
import sys

import numpy as np
import pytest
from helpers import leaves_of, nodes_of, quiet, shape
from hypothesis import given
from hypothesis import strategies as st
from random_tables import random_problem, seeds

import penjing
from penjing.tree import conditions, routing

pytestmark = quiet

ALL_SPLITS = ("multiway", "one_vs_rest", "subset")


def any_problem(seed):
    if seed % 4:
        return random_problem(seed, ALL_SPLITS)
    problem = random_problem(seed, ("subset", "one_vs_rest"), ("surrogate",))
    problem.options["algorithm"] = "rpart" if seed % 8 else "cart"
    problem.options |= {"cp": 0, "min_samples_split": 0, "min_samples_leaf": 0} if seed % 8 else {}
    problem.columns["c0"][0] = problem.new_rows["c0"][0] = "a" if problem.levels["c0"] else 1.0
    return problem


@given(seeds)
def test_the_order_of_the_rows_does_not_matter(seed):
    problem = any_problem(seed)
    shuffled = problem.take(np.random.default_rng(seed).permutation(len(problem.target)))
    assert shape(shuffled.fit()) == shape(problem.fit())


@pytest.mark.parametrize("algorithm", ["cart", "c45", "j48", "rpart", "auto"])
def test_the_number_of_threads_does_not_matter(algorithm, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12_000, 12)).round(2)
    X[:, 3], y = X[:, 3].round(), X[:, 0] + X[:, 3] * X[:, 5] + rng.normal(size=len(X)) > 0
    X[rng.random(X.shape) < 0.02] = np.nan
    for n_jobs in (1, 3):
        penjing.fit(X, y, algorithm=algorithm, max_depth=6, categorical=[3], n_jobs=n_jobs).save(tmp_path / f"{n_jobs}")
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@given(seeds)
def test_a_weight_is_a_count(seed):
    problem = any_problem(seed)
    counts = np.random.default_rng(seed).integers(0, 4, len(problem.target))
    counts[0] = 1
    repeated = problem.take(np.repeat(np.arange(len(counts)), counts))
    assert shape(problem.fit(sample_weight=counts)) == shape(repeated.fit(sample_weight=None))


def test_a_row_of_weight_zero_brings_no_level_no_class_and_no_threshold():
    table = {"x": [1, 2, 3, 9], "kind": ["a", "a", "only here", "b"], "y": ["p", "p", "only here", "q"]}
    tree = penjing.fit(table, "y", algorithm="id3", sample_weight=[1, 1, 0, 1])
    assert (tree.classes, tree.root.threshold) == (["p", "q"], 5.5)
    assert penjing.fit(table, "y", algorithm="id3", sample_weight=[1, 1, 0, 1], ignore="x").n_leaves == 2


@given(seeds, st.sampled_from([1e-300, 1e-12, 1e15, 1e300]))
def test_the_units_of_a_column_do_not_matter(seed, unit):
    problem = any_problem(seed)
    scaled = {
        name: cells if problem.levels[name] else [None if cell is None else cell * unit for cell in cells]
        for name, cells in problem.columns.items()
    }
    assert [node[1:] for node in shape(problem.fit(scaled))] == [node[1:] for node in shape(problem.fit())]


@given(seeds, st.sampled_from([(1e-40, 0), (1e40, 0), (1, 2.0**40)]))
def test_the_units_and_origin_of_a_target_do_not_matter(seed, change):
    problem = random_problem(seed, ALL_SPLITS, limits=False)
    problem.options |= {"task": "regression", "criterion": "squared_error", "classes": None}
    target = np.random.default_rng(seed).integers(0, 5, len(problem.target)) * 1.0
    moved = problem.fit(target=(target * change[0] + change[1]).tolist())
    assert [node[:3] for node in shape(moved)] == [node[:3] for node in shape(problem.fit(target=target.tolist()))]


@given(seeds)
def test_the_units_of_light_weights_do_not_matter(seed):
    problem = random_problem(seed, ALL_SPLITS, limits=False)
    problem.weights[0] = min(1.0, problem.weights[0])
    light = problem.fit(sample_weight=np.array(problem.weights) * 1e-12)
    assert [node[:2] for node in shape(light)] == [node[:2] for node in shape(problem.fit())]


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True), st.booleans(), st.booleans())
def test_any_two_floats_are_parted_by_the_threshold_that_is_printed(pair, neighbours, strict):
    lower, upper = sorted(pair)
    upper = float(np.nextafter(lower, upper)) if neighbours and abs(lower) < sys.float_info.max else upper
    if np.isinf([lower, upper]).any() and sys.float_info.max in (abs(lower), abs(upper)):
        return
    options = {"algorithm": "rpart", "min_samples_split": 2} if strict else {"algorithm": "cart"}
    tree = penjing.fit({"x": [lower, upper]}, ["a", "b"], **options)
    printed = float(re.search(r"x <=? (\S+)", str(tree))[1].replace(",", ""))
    assert printed == tree.root.threshold
    assert np.isfinite(printed)
    assert tree.predict({"x": [lower, upper]}).tolist() == ["a", "b"]
    around = [np.nextafter(printed, lower), printed, np.nextafter(printed, upper)] * 8
    assert tree.predict({"x": around}).tolist() == [
        "a" if x < printed or (x == printed and not strict) else "b" for x in around
    ]


@pytest.mark.parametrize(
    ("lower", "upper", "shown"),
    [
        (0.36, 0.403, "0.3815"),
        (-0.3, 0.31, "0.005"),
        (1.1e-20, 1.2e-20, "1.15e-20"),
        (-1, 1, "0"),
        (1e30, 4e30, "2.5e+30"),
    ],
)
def test_a_threshold_has_no_digits_of_rounding_noise(lower, upper, shown):
    assert (
        penjing.fit({"x": [lower, upper]}, ["a", "b"], algorithm="cart").root.children[0].condition == f"x <= {shown}"
    )


def test_values_that_differ_only_in_their_last_bits_are_sorted_rightly():
    steps = np.random.default_rng(0).permutation(3000)
    x = 1 + steps * np.finfo(float).eps
    tree = penjing.fit(x[:, None], steps >= 1234, algorithm="cart")
    assert [child.weight for child in tree.root.children] == [1234, 1766]


def test_ties_go_to_the_earliest_column_the_lowest_threshold_and_the_earliest_level_and_class():
    table = {"p": [1, 2, 3, 4], "q": [4, 3, 2, 1], "y": ["a", "b", "b", "a"]}
    assert penjing.fit(table, "y", algorithm="cart").root.children[0].condition == "p <= 1.5"
    assert penjing.fit(table, "y", algorithm="cart", features=["q", "p"]).root.children[0].condition == "q <= 1.5"
    table = {"kind": ["u", "v", "w"], "y": ["a", "b", "c"]}
    assert penjing.fit(table, "y", algorithm="cart").root.children[0].condition == "kind = u"
    assert (
        penjing.fit(table, "y", algorithm="cart", levels={"kind": ["w", "v", "u"]}).root.children[0].condition
        == "kind = w"
    )
    assert penjing.fit(table, "y", max_depth=0).root.prediction == "a"
    assert penjing.fit(table, "y", max_depth=0, classes=["c", "b", "a"]).root.prediction == "c"


def holds(condition, row):
    match condition:
        case conditions.Interval(column, low, high):
            value = row[column.name]
            above = value is not None and (not low or value > low.value or (low.included and value == low.value))
            return above and (not high or value < high.value or (high.included and value == high.value))
        case conditions.OneOf(column, levels):
            return row[column.name] in levels
        case conditions.IsMissing(column):
            return row[column.name] is None
        case conditions.Not(part):
            return not holds(part, row)
    return (all if isinstance(condition, conditions.And) else any)(holds(part, row) for part in condition.parts)


@given(seeds)
def test_the_conditions_send_every_row_where_predict_does(seed):
    problem = any_problem(seed)
    fitted = problem.fit(ordered=[name for name, levels in problem.levels.items() if levels and seed % 3 == 0])
    tree, rows = fitted._tree, problem.new_rows
    expected = {}
    for i, cells in enumerate(zip(*rows.values(), strict=True)):
        row, reached = dict(zip(rows, cells, strict=True)), [(0, 1.0)]
        for node, weight in reached:
            if tree.is_leaf[node]:
                expected[i, node] = pytest.approx(weight)
                continue
            fork, children = conditions.routing_at(tree, node), tree.children(node)
            whole = [(child, weight) for branch, child in enumerate(children) if holds(fork.condition(branch), row)]
            assert len(whole) == (fork.fallback is not None or not holds(fork.tests[0].undecided, row))
            reached += whole or [
                (child, weight * share) for child, share in zip(children, fork.shares, strict=True) if share
            ]
    pieces = routing.visits(tree, fitted._encoder({}).values(rows))
    assert {(i, node): weight for piece in pieces for i, node, weight in zip(*piece, strict=True)} == expected
    for i, leaf in enumerate(fitted.apply(rows)):
        most = max(weight.expected for (row, _), weight in expected.items() if row == i)
        assert expected[i, tree.ids.tolist().index(leaf)] == most


@given(seeds)
def test_children_add_up_to_their_parent_and_ids_count_breadth_first(seed):
    tree = random_problem(seed, ALL_SPLITS).fit()
    assert [node.id for node in nodes_of(tree)] == list(range(len(nodes_of(tree))))
    assert sum(leaf.weight for leaf in leaves_of(tree)) == pytest.approx(tree.root.weight)


def test_a_chain_5000_deep_fits_saves_prints_prunes_and_predicts(tmp_path):
    table = {"x": np.arange(5001.0), "y": np.arange(5001) % 2}
    penjing.fit(table, "y", algorithm="cart").save(tmp_path / "chain.json")
    tree = penjing.load(tmp_path / "chain.json")
    assert tree.depth == 5000
    assert (tree.predict(table) == table["y"]).all()
    assert len(str(tree).splitlines()) == 10_003
    assert len(str(tree)) < 2_000_000
    assert tree.pruning_path()[-1].leaves == 5001
    assert tree.prune(6).n_leaves <= 6


def test_a_chain_deeper_than_the_recursion_limit_is_pruned_while_fitting():
    depth = 1200  # Python's default limit is 1,000.
    table = {"x": np.arange(depth + 1.0), "y": np.arange(depth + 1) % 2}
    assert penjing.fit(table, "y", algorithm="cart", prune="post", validation=table).depth == depth
    assert penjing.fit(table, "y", algorithm="cart", prune="pessimistic").depth < depth
