import numpy as np
import pandas as pd
import pytest
from helpers import quiet, run
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing

pytestmark = quiet
PENGUINS = penjing.datasets.load("penguins")
FRAME = pd.read_csv(PENGUINS)
MELONS = penjing.datasets.load("watermelon-2.0")


def counts(frame):
    return [int((frame["species"] == name).sum()) for name in ("Adelie", "Chinstrap", "Gentoo")]


@pytest.fixture(scope="module")
def tree():
    return penjing.fit(PENGUINS, algorithm="cart", max_depth=3)


def test_collapse_makes_a_leaf_and_leaves_the_old_tree_alone(tree):
    before, node = str(tree), tree.root.children[0]
    collapsed = tree.collapse(node.id)
    assert collapsed.node(node.id).is_leaf and (collapsed.node(node.id).counts == node.counts).all()
    assert collapsed.root.children[1].column == tree.root.children[1].column and str(tree) == before


def test_a_threshold_is_kept_and_the_counts_are_the_tables(tree):
    low, high = tree.split(0, FRAME, "body_mass_g", 4000).root.children
    assert low.condition == "body_mass_g <= 4000" or high.condition == "body_mass_g > 4000"
    assert (low.counts + high.counts).tolist() == counts(FRAME)
    assert (low.counts - counts(FRAME[FRAME["body_mass_g"] <= 4000])).sum() in (0, 2)  # Two have no mass.


@pytest.mark.parametrize(
    ("groups", "islands"),
    [
        (["Dream"], [["Dream"], ["Biscoe", "Torgersen"]]),
        ([["Torgersen"], ["Biscoe"]], [["Torgersen"], ["Biscoe"], ["Dream"]]),
    ],
)
def test_each_group_is_a_branch_and_other_levels_share_the_last(tree, groups, islands):
    children = tree.split(0, FRAME, "island", groups=groups).root.children
    assert [child.counts.tolist() for child in children] == [counts(FRAME[FRAME["island"].isin(i)]) for i in islands]


def test_a_column_alone_gets_its_best_split_and_rivals_say_what_that_costs():
    forced = penjing.fit(MELONS, algorithm="id3").split(0, MELONS, "色泽")
    gains = {rival.column: (round(rival.gain, 3), rival.chosen) for rival in forced.rivals(0)}
    assert gains["色泽"] == (0.108, True) and gains["纹理"] == (0.381, False)  # The book's, section 4.2.1.


def test_dates_and_ordered_levels_take_thresholds():
    table = {"day": pd.date_range("2024-01-01", periods=6), "size": list("SSMMLL"), "y": list("aaabbb")}
    tree = penjing.fit(table, "y", algorithm="cart", levels={"size": list("SML")}, ordered=["size"])
    assert [child.weight for child in tree.split(0, table, "day", "2024-01-02").root.children] == [2, 4]
    assert [child.weight for child in tree.split(0, table, "size", "M").root.children] == [4, 2]


def test_the_whole_tree_is_counted_on_the_table_given(tree):
    half, right = FRAME[::2], tree.root.children[1]
    steered = tree.split(tree.root.children[0].id, half, "island")
    assert steered.root.counts.tolist() == counts(half)
    assert steered.node(right.id).counts.tolist() == counts(half[~(half[tree.root.column] <= tree.root.threshold)])


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "j48", "rpart", "auto"])
def test_a_forced_split_is_marked_and_survives_regrowing_and_saving(algorithm, tmp_path):
    effort = {"effort": 1} if algorithm == "auto" else {}
    forced = penjing.fit(PENGUINS, algorithm=algorithm, **effort).split(0, PENGUINS, "body_mass_g", 4000)
    forced.regrow(0, PENGUINS).save(tmp_path / "m.json")
    tree = penjing.load(tmp_path / "m.json")
    assert (tree.root.column, tree.root.threshold) == ("body_mass_g", 4000)
    assert tree.n_leaves > 2 and tree.evaluate(PENGUINS).accuracy > 0.9
    views = tree, tree.rules(), tree.rivals(0), tree.explain(FRAME[:1]), tree.to_svg(), tree.to_dot(), tree.to_html()
    assert all("chosen by hand" in str(view) for view in views)
    assert "chosen by hand" not in str(tree.collapse(0).regrow(0, PENGUINS, algorithm="cart"))


@settings(max_examples=60)
@given(seeds)
def test_regrowing_a_collapsed_node_gives_the_tree_back(seed):
    problem = random_problem(seed)
    tree = problem.fit()
    node = max(tree.root.children or [tree.root], key=lambda child: child.weight)
    again = tree.collapse(node.id).regrow(
        node.id, problem.columns, target=problem.target, sample_weight=problem.weights
    )
    if problem.options["missing"] == "learned":
        assert again.n_leaves == tree.n_leaves
        np.testing.assert_allclose(problem.outputs(again), problem.outputs(tree), atol=1e-9)
    assert again.node(node.id).weight == pytest.approx(node.weight)


def test_limits_given_to_regrow_are_for_the_whole_tree(tree):
    forced = tree.split(0, PENGUINS, "sex")
    assert forced.regrow(0, PENGUINS, max_depth=2).depth == 2
    assert forced.regrow(0, PENGUINS, max_leaf_nodes=6).n_leaves == 6


def test_class_weights_count_again():
    tree = penjing.fit(PENGUINS, algorithm="cart", class_weight={"Chinstrap": 3})
    assert tree.split(0, PENGUINS, "island").root.counts.tolist() == [152, 3 * 68, 124]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"column": "iland"}, "Did you mean 'island'"),
        ({"column": "island", "threshold": 3}, "no threshold"),
        ({"column": "island", "groups": ["Dreem"]}, "Did you mean 'Dream'"),
        ({"column": "island", "groups": [["Dream"], ["Dream"]]}, "in two `groups`"),
        ({"column": "island", "groups": []}, "at least one level"),
        ({"column": "island", "groups": ["Dream", "Biscoe", "Torgersen"]}, "one way"),
        ({"column": "body_mass_g", "groups": [1]}, "no levels"),
        ({"column": "body_mass_g", "threshold": "heavy"}, "finite number"),
        ({"column": "body_mass_g", "threshold": 1}, "one way"),
        ({"column": "island", "table": FRAME[FRAME["island"] == "Dream"]}, "does not separate"),
        ({"column": "island", "table": FRAME.replace({"Gentoo": "Emperor"})}, "does not know: 'Emperor'"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(tree, arguments, message):
    with pytest.raises(penjing.Error, match=message):
        tree.split(0, **({"table": FRAME} | arguments))


def test_the_command_edits_a_saved_tree(tree, tmp_path):
    model, edited = tmp_path / "m.json", tmp_path / "e.json"
    tree.save(model)
    forced = "--split", 0, "--column", "island", "--group", "Dream,Torgersen"
    done = run("edit", model, "penguins", *forced, "--regrow", 0, "--max-depth", 2, "-o", edited)
    expected = tree.split(0, PENGUINS, "island", groups=["Dream", "Torgersen"]).regrow(0, PENGUINS, max_depth=2)
    assert str(penjing.load(edited)) == str(expected) and "chosen by hand" in done.stdout
    run("edit", edited, "--collapse", 0, "-o", edited)
    assert penjing.load(edited).n_leaves == 1
    run("edit", model, "--collapse", 0, "--collapse", 1, "--collapse", 1, "-o", edited)
    assert penjing.load(edited).n_leaves == 1


def test_the_command_neither_drops_a_flag_nor_writes_over_a_table(tree, tmp_path):
    model, held = tmp_path / "m.json", tmp_path / "held.csv"
    tree.save(model)
    FRAME.to_csv(held, index=False)
    for flags, said in [
        (("penguins", "--regrow", 0, "--prune", "post", "--validation", held, "-o", held), "also an input"),
        (("penguins", "--split", 1, "--column", "sex", "--split", 2, "--column", "island"), "one node at a time"),
        (("--collapse", 1, "--target", "species"), "describes DATA"),
    ]:
        assert said in run("edit", model, *flags).stderr
    assert len(pd.read_csv(held)) == len(FRAME)


@pytest.mark.parametrize(("given", "meant"), [("2.125", 2.125), ("2,125", 2.125), ("1.002,5", 1002.5), (99, 99)])
def test_a_threshold_is_read_as_trees_print_it_or_as_the_table_wrote_it(tmp_path, given, meant):
    (path := tmp_path / "german.csv").write_text("x;y\n1,5;a\n2,5;b\n99;b\n5000,5;b\n")
    tree = penjing.fit(path, "y", algorithm="cart", missing_values=[99])
    assert tree.split(0, path, "x", given).root.threshold == meant


def test_a_group_of_one_level_needs_no_list(tree):
    steered = tree.split(0, FRAME, "island", groups=[["Dream", "Torgersen"], "Biscoe"])
    assert steered.root.children[1].weight == (FRAME["island"] == "Biscoe").sum()


@pytest.mark.parametrize("level", [1j, np.array("Dream"), [["Dream"]], {"Dream": 1}.items()])
def test_what_no_cell_could_hold_is_no_level(tree, level):
    with pytest.raises(penjing.Error, match="has no level"):
        tree.split(0, FRAME, "island", groups=[level])


def test_regrowing_the_root_by_another_algorithm_is_that_algorithms_tree(tree):
    assert str(tree.regrow(0, PENGUINS, algorithm="c45")) == str(penjing.fit(PENGUINS, algorithm="c45"))


def test_pruning_that_removes_nothing_keeps_the_cross_validated_path():
    tree = penjing.fit(penjing.datasets.load("penguins"), algorithm="cart", prune="cv")
    assert tree.pruning_path()[0].cv_error is not None
    assert tree.prune(tree.n_leaves).pruning_path() == tree.pruning_path()
    assert tree.prune(tree.n_leaves - 1).pruning_path()[0].cv_error is None


def test_a_tree_regrown_by_another_algorithm_has_plain_settings():
    penguins = penjing.datasets.load("penguins")
    settings = penjing.fit(penguins, algorithm="cart").regrow(0, penguins, algorithm="rpart").settings
    assert (settings["cp"], type(settings["cp"])) == (0.01, float)


def test_a_threshold_that_could_be_in_thousands_is_not_silently_read_as_decimals():
    table = {"pay": ["1,5", "99,25", "60000,5"], "y": list("abb")}
    with pytest.warns(penjing.DataWarning, match=r"was read as the one number 52\.5"):
        assert penjing.fit(table, "y", algorithm="cart").split(0, table, "pay", "52,500").root.threshold == 52.5


def test_a_pure_leaf_beside_a_branch_that_auto_grew_splits_into_finite_probabilities():
    x = np.arange(300.0)
    table = {"x": x, "z": x % 2, "y": np.where(x < 100, "a", np.where((x > 200) | (x % 5 == 0), "c", "b"))}
    tree = penjing.fit(table, "y", algorithm="cart", max_depth=1)
    pure, mixed = (own.id for own in tree.root.children)
    tree = tree.regrow(mixed, table, algorithm="auto").split(pure, table, "z")
    assert tree.predict_proba({"x": [5], "z": [1]}).tolist() == [[1, 0, 0]]


def test_levels_that_no_group_has_can_be_treated_as_unseen():
    table = {"colour": ["red"] * 3 + ["green"] * 2 + ["blue"], "y": list("aaabbb")}
    root = penjing.fit(table, "y", algorithm="cart", max_depth=0)
    assert [own.weight for own in root.split(0, table, "colour", groups=[["red"], ["green"]]).root.children] == [
        3,
        2,
        1,
    ]
    tree = root.split(0, table, "colour", groups=[["red"], ["green"]], others="unseen", missing=1)
    assert [own.weight for own in tree.root.children] == [3, 3]
    assert tree.predict({"colour": ["blue", "new", "red"]}).tolist() == ["b", "b", "a"]
    with pytest.raises(penjing.Error, match="levels that `groups` leaves out"):
        root.split(0, table, "colour", others="unseen")


def test_regrowing_below_the_trees_own_depth_limit_says_why_nothing_grows():
    tree = penjing.fit("penguins", algorithm="cart", max_depth=1)
    with pytest.warns(penjing.DataWarning, match="grown with max_depth=1, so nothing can grow below node 1"):
        assert tree.regrow(1, "penguins").n_leaves == 2
    assert tree.regrow(1, "penguins", max_depth=2).n_leaves == 3


def test_a_root_that_was_fitted_to_steer_from_can_be_regrown():
    root = penjing.fit("penguins", algorithm="cart", max_depth=0)
    assert root.regrow(0, "penguins").n_leaves == penjing.fit("penguins", algorithm="cart").n_leaves


def test_the_command_can_leave_other_levels_without_a_branch(tmp_path):
    penjing.fit("penguins", algorithm="cart", max_depth=0).save(tmp_path / "m.json")
    words = "edit m.json penguins --split 0 --column island --group Biscoe --group Dream --others unseen -o m.json"
    assert run(*words.split(), cwd=tmp_path).returncode == 0
    assert len(penjing.load(tmp_path / "m.json").root.children) == 2
