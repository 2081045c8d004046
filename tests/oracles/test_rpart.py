import numpy as np
import pytest
from helpers import fit_like, oracle_name, oracles, read_columns, read_json, saved

# Each difference below is described in docs/how-to/coming-from.md.
# rpart chose among tied splits by rounding noise, so the subtrees below those nodes differ.
TIED = {"soybean/rpart", "soybean/rpart-cp0", "adult/rpart-cp0", "abalone/rpart-cp0"}
# rpart lets a row stay at a node when both sides are equally heavy. Here it takes the first branch.
ROWS_STAY = {
    "stay-at-node/rpart-full",
    "categories-missing/rpart",
    "categories-missing/rpart-cp0",
    "mixed-missing-3-classes/rpart",
    "mixed-missing-3-classes/rpart-cp0",
}
# rpart's shortcut for complexities is not exact weakest-link pruning.
INEXACT_PATHS = {"diabetes", "credit-g", "adult", "abalone"}
INEXACT_FULL_PATHS = {"many-levels/rpart-full"}


def rule_of(split):
    """One of our saved splits as the oracle writes it."""
    if "threshold" in split:
        assert split["test"] == "<"
        return split["column"], pytest.approx(split["threshold"], rel=1e-12), ">=" if split.get("flipped") else "<"
    return split["column"], *split["groups"][:: -1 if split.get("flipped") else 1]


def oracle_rule(rule):
    return rule["attribute"], *(
        (rule["threshold"], rule["left_if"]) if "threshold" in rule else (rule["left"], rule["right"])
    )


def compare_nodes(tree, nodes, root, *, regression):
    """Compare node for node, except below a tied split or one where rpart's rows stay. Count those two kinds."""
    ties, stays, pairs = 0, 0, [(tree.root, root)]
    for ours, rpart in pairs:
        assert ours.weight == rpart["n"]
        assert ours.prediction == (pytest.approx(rpart["value"]) if regression else rpart["class"])
        rows_stay = "children" in rpart and sum(child["n"] for child in rpart["children"]) < rpart["n"]
        stays += rows_stay
        # Errors on the rows that stay count in no child, so rpart can keep a split that saves no errors.
        assert ours.is_leaf == ("children" not in rpart) or (rows_stay and ours.is_leaf)
        if ours.is_leaf:
            continue
        node = nodes[ours.id]
        improve = node["split"]["gain"] * ours.weight / (rpart["risk"] if regression else 1)
        assert improve == pytest.approx(rpart["improve"])
        if rule_of(node["split"]) != oracle_rule(rpart):
            ties += 1
            continue
        surrogates = [(rule_of(split), pytest.approx(split["gain"])) for split in node.get("surrogates", [])]
        assert surrogates == [(oracle_rule(rule), rule["agree"]) for rule in rpart["surrogates"]]
        if not rows_stay:
            pairs += zip(ours.children, rpart["children"], strict=True)
    return ties, stays


@pytest.mark.parametrize("path", oracles("rpart.json", "rpart-cp0.json", "rpart-full.json"))
def test_the_tree_is_rparts_node_for_node(path, tmp_path):
    rpart, name = read_json(path), oracle_name(path)
    control, regression = rpart["control"], rpart["method"] == "anova"
    options = {"cp": control["cp"], "min_samples_split": control["minsplit"], "min_samples_leaf": control["minbucket"]}
    tree, table = fit_like(path, algorithm="rpart", **({} if path.stem == "rpart" else options))
    nodes = {node["id"]: node for node in saved(tree, tmp_path)["nodes"]}
    assert tree.root.is_leaf == ("children" not in rpart["tree"])
    ties, stays = compare_nodes(tree, nodes, rpart["tree"], regression=regression)
    assert (ties > 0, stays > 0) == (name in TIED, name in ROWS_STAY)
    if ties or stays:
        return

    predicted, actual = tree.predict(table), np.array(list(read_columns(table).values())[-1])
    if regression:
        assert ((predicted - actual.astype(float)) ** 2).sum() == pytest.approx(rpart["train_sse"])
    else:
        assert (predicted == actual).sum() == rpart["train_correct"]
    if expected := rpart.get("predictions"):
        assert predicted.tolist() == (pytest.approx(expected["value"]) if regression else expected["class"])
        if not regression:
            np.testing.assert_allclose(tree.predict_proba(table), expected["proba"], atol=1e-8)

    if path.parent.name not in INEXACT_PATHS and name not in INEXACT_FULL_PATHS:
        steps = tree.pruning_path()
        theirs = {row["nsplit"] + 1: row for row in rpart["cptable"]}
        assert len(steps) > 1 or len(theirs) == 1
        for step in steps:
            assert step.training_error / steps[0].training_error == pytest.approx(theirs[step.leaves]["rel_error"])
            assert step is steps[-1] or step.cp == pytest.approx(theirs[step.leaves]["CP"])
