import json
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import quiet, run, saved

import penjing

TABLE = {
    "tenure": [6, 12, 13, 24, 25, 60, None, None] * 2,
    "plan": list("abcdabcd") * 2,
    "late": [0] * 8 + [1] * 8,
    "y": [1.5, 2.5, 10, 14, 30, 50, 100, 120, 2.5, 3.5, 20, 24, 70, 90, 140, 160],
}
PROBE = {"tenure": [12, 12.5, 24, 24.5, None], "plan": ["a"] * 5, "late": [0] * 5}


def leaf(table=TABLE, algorithm="cart", **options):
    return penjing.fit(table, "y", algorithm=algorithm, max_depth=0, **options)


def conditions(node):
    return [child.condition for child in node.children]


@pytest.mark.parametrize(("missing", "branch"), [(0, 0), (1, 1), (2, 2), (3, 3), ("own", 3), (None, 2)])
def test_bands_include_their_upper_bounds_and_missing_values_go_where_they_are_sent(missing, branch, tmp_path):
    leaf().split(0, TABLE, "tenure", [12, 24], missing=missing).save(tmp_path / "tree.json")
    tree = penjing.load(tmp_path / "tree.json")
    expected = ["tenure <= 12", "12 < tenure <= 24", "tenure > 24", "tenure is missing"][: max(3, branch + 1)]
    expected[branch] += " or missing" * (branch < 3)
    assert conditions(tree.root) == [rule.condition for rule in tree.rules()] == expected
    assert (tree.root.thresholds, tree.root.threshold) == ([12, 24], None)
    assert tree.apply(PROBE).tolist() == [1, 2, 2, 3, 1 + branch]
    assert tree.node(1 + branch).weight == (4 if branch == 3 else 8)


def test_a_fractional_tree_shares_a_missing_value_among_the_bands_unless_it_is_given_a_branch():
    tree = leaf(missing="fractional")
    assert tree.split(0, TABLE, "tenure", [12, 24]).predict(PROBE)[-1] == pytest.approx(np.mean(TABLE["y"]))
    assert tree.split(0, TABLE, "tenure", [12, 24], missing="own").predict(PROBE)[-1] == 130


def test_a_tree_with_surrogates_takes_bands_with_its_own_strict_test():
    tree = leaf(algorithm="rpart").split(0, TABLE, "tenure", [12, 24], missing=0)
    assert conditions(tree.root) == ["tenure < 12 or missing", "12 <= tenure < 24", "tenure >= 24"]
    assert tree.apply(PROBE).tolist() == [2, 2, 3, 3, 1]


def test_dates_and_ordered_levels_make_bands(tmp_path):
    table = TABLE | {"day": [date(2024, month, 1) for month in range(1, 9)] * 2}
    tree = leaf(table, levels={"plan": list("abcd")}, ordered=["plan"]).split(
        0, table, "day", ["2024-02-15", date(2024, 6, 1)]
    )
    tree = tree.split(2, table, "plan", ["a", "c"])
    assert [node["split"]["thresholds"] for node in saved(tree, tmp_path)["nodes"] if "split" in node] == [
        ["2024-02-15", "2024-06-01"],
        ["a", "c"],
    ]
    tree = penjing.load(tmp_path / "saved.json")
    assert (tree.root.thresholds, tree.node(2).thresholds) == ([date(2024, 2, 15), date(2024, 6, 1)], ["a", "c"])
    assert conditions(tree.node(2)) == ["plan = a", "plan in {b, c}", "plan = d"]


def test_every_view_shows_the_bands():
    tree = leaf().split(0, TABLE, "tenure", [12, 24], missing="own")
    for view in (tree, tree.to_text(details=True), tree.segments(), tree.rules(merge=True, details=True)):
        assert "12 < tenure <= 24" in str(view)
        assert "tenure is missing" in str(view)
    assert "tenure, cut at 12; 24, and missing" in str(tree.rivals(0))
    assert "&gt; 12, ≤ 24" in tree.to_svg()
    explanation = tree.explain({"tenure": 23})
    assert "12 < tenure <= 24" in str(explanation)
    assert "tenure from 23 to 24.1 (just above 24) gives 60" in str(explanation)


@quiet
def test_an_engine_scores_a_tree_with_bands():
    tree, frame = leaf().split(0, TABLE, "tenure", [12, 24], missing="own"), pd.DataFrame(TABLE)
    relation = duckdb.connect().from_df(frame)
    assert tree.predict(relation).fetchnumpy()["prediction"].tolist() == [2.5, 2.5, 17, 17, 60, 60, 130, 130] * 2
    assert [segment.mean for segment in tree.segments(relation)] == [130, 60, 17, 2.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"threshold": [24, 12]}, "out of order: 12 comes after 24"),
        ({"threshold": [12, 12]}, "out of order"),
        ({"threshold": []}, "is empty"),
        ({"threshold": [12, "soon"]}, "must be a finite number"),
        ({"threshold": [100, 200]}, "sends all the node's rows one way"),
        ({"threshold": [12, 24], "missing": 4}, "a branch from 0 to 2, or 'own'"),
        ({"threshold": 12, "missing": True}, "a branch from 0 to 1, or 'own'"),
    ],
)
def test_bad_thresholds_and_branches_are_refused(arguments, message):
    with pytest.raises(penjing.Error, match=message):
        leaf(missing="fractional").split(0, TABLE, "tenure", **arguments)


def test_a_file_whose_thresholds_are_out_of_order_is_damaged(tmp_path):
    document = saved(leaf().split(0, TABLE, "tenure", [12, 24]), tmp_path)
    document["nodes"][0]["split"]["thresholds"].reverse()
    (tmp_path / "saved.json").write_text(json.dumps(document))
    with pytest.raises(penjing.Error, match="not in rising order"):
        penjing.load(tmp_path / "saved.json")


def two_subtrees(column, **first_split):
    tree = leaf().split(0, TABLE, column, **first_split)
    return tree.split(1, TABLE, "late").split(2, TABLE, "plan" if column == "tenure" else "tenure")


def test_a_moved_threshold_keeps_the_subtrees_with_their_ids_and_labels_and_counts_them_again():
    before = two_subtrees("tenure", threshold=6, missing=1).with_labels({3: "Keep"})
    tree = before.split(0, TABLE, "tenure", 25, missing=1, keep_subtrees=True)
    assert [(node.id, node.column) for node in tree.root.children] == [(1, "late"), (2, "plan")]
    assert (tree.node(3).label, tree.node(3).prediction) == ("Keep", pytest.approx(np.mean([1.5, 2.5, 10, 14, 30])))
    assert before.split(0, TABLE, "tenure", 25).n_leaves == 2


def test_in_a_tree_that_lists_the_high_side_first_each_side_keeps_its_own_subtree():
    table = TABLE | {"y": [-y for y in TABLE["y"]]}
    options = {"features": ["tenure", "late"], "min_samples_leaf": 1, "cp": 0, "max_depth": 2}
    before = penjing.fit(table, "y", algorithm="rpart", **options)
    high, low = before.root.children
    assert high.condition.startswith("tenure >=")
    tree = before.split(0, table, "tenure", 20, keep_subtrees=True)
    assert [child.id for child in tree.root.children] == [low.id, high.id]


def test_a_new_band_is_a_leaf_and_the_others_keep_their_subtrees():
    tree = two_subtrees("tenure", threshold=12, missing=1)
    tree = tree.split(0, TABLE, "tenure", [12, 13], missing=2, keep_subtrees=True)
    assert [(node.id, node.column) for node in tree.root.children] == [(1, "late"), (7, None), (2, "plan")]


def test_regrouped_levels_follow_the_subtree_that_most_of_them_had():
    tree = two_subtrees("plan", groups=["a"]).split(0, TABLE, "plan", groups=["c", "d"], keep_subtrees=True)
    assert [(node.condition, node.id) for node in tree.root.children] == [("plan in {c, d}", 2), ("plan in {a, b}", 1)]


def test_a_kept_split_that_no_longer_parts_its_rows_is_dropped():
    before = leaf().split(0, TABLE, "tenure", 24, missing=1).split(1, TABLE, "tenure", 12)
    tree = before.split(0, TABLE, "tenure", 10, missing=1, keep_subtrees=True)
    assert [(node.id, node.weight) for node in tree.nodes] == [(0, 16), (1, 2), (2, 14)]
    with pytest.raises(penjing.Error, match="splits on 'tenure', and keep_subtrees is for"):
        before.split(0, TABLE, "late", keep_subtrees=True)


@pytest.mark.parametrize("algorithm", ["cart", "rpart", "auto", "chaid"])
@pytest.mark.parametrize("ban", [{"ignore": ["cement", "age"]}, {"features": ["water", "superplasticizer"]}])
def test_a_banned_column_is_not_used_below_the_node_even_as_a_surrogate(algorithm, ban):
    table = penjing.datasets.load("concrete")
    tree = penjing.fit(table, algorithm=algorithm, max_depth=3)
    node = max(tree.root.children, key=lambda child: child.weight).id
    regrown = tree.regrow(node, table, **ban)._tree
    below = [own for own in regrown.preorder(start=regrown.position_of(node)) if not regrown.is_leaf[own]]
    tests = regrown.splits.tests[regrown.split_of[below]]
    used = {tree.features[column] for column in tests["column"][tests["branches"] > 0]}
    assert used
    assert not used & {"cement", "age"}
    assert used <= set(ban.get("features", tree.features))
    assert regrown.splits.chosen["column"][regrown.split_of[0]] == tree.features.index(tree.root.column)


@pytest.mark.parametrize(
    ("ban", "message"),
    [({"ignore": "tenur"}, "Did you mean 'tenure'"), ({"features": "late", "ignore": "late"}, "leave no column")],
)
def test_a_ban_that_names_no_column_or_leaves_none_is_refused(ban, message):
    with pytest.raises(penjing.Error, match=message):
        leaf().regrow(0, TABLE, **ban)


def test_edit_takes_bands_and_prints_a_hold_out_score_before_and_after(tmp_path):
    leaf().save(tmp_path / "tree.json")
    pd.DataFrame(TABLE).to_csv(tmp_path / "table.csv", index=False)
    pd.DataFrame(TABLE)[:8].to_csv(tmp_path / "test.csv", index=False)
    command = "edit tree.json table.csv --split 0 --column tenure --threshold 12 --threshold 24 --missing own"
    result = json.loads(run(*command.split(), "--test", "test.csv", "--json", cwd=tmp_path).stdout)
    errors = np.subtract(TABLE["y"][:8], [[np.mean(TABLE["y"])] * 8, [2.5, 2.5, 17, 17, 60, 60, 130, 130]])
    assert [result["test"][when]["mae"] for when in ("before", "after")] == pytest.approx(abs(errors).mean(axis=1))

    before, after = 1 - np.square(errors).mean(axis=1) / np.var(TABLE["y"][:8])
    printed = run(*command.split(), "--test", "test.csv", cwd=tmp_path).stdout
    assert f"R² {before:.4f} {after:.4f} leaves 1 4" in " ".join(printed.split())
    assert run(*command.split(), "--test", "test.csv", "-o", "test.csv", cwd=tmp_path).returncode == 1
    assert "need both" in run("edit", "tree.json", "table.csv", "--regrow", 0, "--missing", 1, cwd=tmp_path).stderr


@pytest.mark.parametrize(("missing", "node_id"), [("own", 4), (0, 1), (1, 2)])
def test_missing_values_stay_with_their_subtree_when_a_threshold_moves(missing, node_id):
    before = leaf().split(0, TABLE, "tenure", [12, 24], missing=missing).with_labels({node_id: "Refer"})
    tree = before.split(0, TABLE, "tenure", [6, 25], keep_subtrees=True)
    assert (tree.apply(PROBE)[-1], tree.predict_label(PROBE)[-1]) == (node_id, "Refer")


def test_a_band_with_no_rows_gets_a_warning_and_one_with_no_levels_is_refused():
    with pytest.warns(penjing.DataWarning, match="No row at that node has tenure > 240"):
        leaf().split(0, TABLE, "tenure", [12, 240], missing=0)
    with pytest.raises(penjing.Error, match="'d' is the last level of 'plan'"):
        leaf(levels={"plan": list("abcd")}, ordered=["plan"]).split(0, TABLE, "plan", ["a", "d"])


def test_edit_says_when_the_test_table_is_the_training_table(tmp_path):
    penjing.fit("loans", algorithm="cart", max_depth=3).save(tmp_path / "tree.json")
    assert "the scores flatter it" in run("edit", "tree.json", "--collapse", 1, "--test", "loans", cwd=tmp_path).stdout


def test_a_file_whose_settings_pair_surrogates_with_multiway_splits_is_refused(tmp_path):
    document = saved(leaf(algorithm="rpart"), tmp_path)
    document["settings"]["categorical_splits"] = "multiway"
    (tmp_path / "saved.json").write_text(json.dumps(document))
    with pytest.raises(penjing.Error, match="needs two-way splits"):
        penjing.load(tmp_path / "saved.json").split(0, TABLE, "plan")


def test_a_long_band_of_an_ordered_category_is_named_by_its_ends():
    grades = [f"{letter}{digit}" for letter in "ABCDEF" for digit in range(1, 6)]
    table = {"grade": grades * 2, "y": (["a"] * 25 + ["b"] * 5) * 2}
    tree = penjing.fit(table, "y", ordered="grade", levels={"grade": grades}, max_depth=0).split(
        0, table, "grade", "E5"
    )
    assert "grade in {up to E5}" in str(tree)
    assert ">F1 and above<" in tree.to_svg()
    assert "grade in {B1 to E5}" in str(tree.split(0, table, "grade", ["A5", "E5"]))
    assert "Classification tree, steered by hand" in tree.to_html()
