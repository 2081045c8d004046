"""What commands need from a saved tree beyond its public methods."""

from collections.abc import Mapping
from typing import Any

from penjing.analysis.single_row import read_row
from penjing.api.decision_tree import DecisionTree
from penjing.api.evidence import evaluate_examples
from penjing.column import text_of
from penjing.messages import sentences
from penjing.options import ReadingOptions
from penjing.readers.built_in import table_named as table_named
from penjing.tables.encoder import Encoder
from penjing.tree import saving
from penjing.views.explanation import Explanation
from penjing.views.one_leaf import one_leaf_lines
from penjing.views.score_change import ScoreChange


def tree_facts(tree: DecisionTree) -> dict[str, Any]:
    """The description of a tree that every command's `--json` gives."""
    return {
        "target": tree.target,
        "task": tree.task,
        "classes": tree.classes,
        "event": tree.event,
        "exposure": tree.exposure,
        "cutoff": tree.cutoff,
        "monotonic_cst": tree.monotonic_cst,
        "columns": {column.name: column.kind for column in tree._tree.schema.columns},
        "settings": tree.settings,
        "leaves": tree.n_leaves,
        "depth": tree.depth,
        "validation_score_used_for_pruning": tree._tree.info.validation_score,
        "why_one_leaf": sentences(one_leaf_lines(tree._tree)) or None,
    }


def level_texts(tree: DecisionTree) -> dict[str, set[str]]:
    """The levels of each of the tree's columns, as text. A column that is not a category has none."""
    return {column.name: set(map(text_of, column.levels)) for column in tree._tree.schema.columns}


def saved_nodes(tree: DecisionTree) -> list[dict[str, Any]]:
    """The nodes as the saved file has them."""
    return list(saving.node_entries(tree._tree))


def explain_row(tree: DecisionTree, table: Any, number: int | None, reading: Mapping[str, Any]) -> Explanation:
    """Explain one row of a table, counting from 1. Without a number, the table must have only one row."""
    return Explanation(tree._tree, *read_row(tree._encoder(reading), table, number))


def score_change(
    before: DecisionTree, after: DecisionTree, table: Any, target: Any, sample_weight: Any, reading: Mapping[str, Any]
) -> ScoreChange:
    """Score a tree and an edited copy of it on a table, which is read once and need not have the weights' column."""
    old, new = before._tree, after._tree
    encoder = Encoder(new.schema, sorted({*old.used_columns, *new.used_columns}), ReadingOptions.checked(reading))
    examples = encoder.examples(table, target, sample_weight, weights_if_there=True)
    return ScoreChange((old, new), [evaluate_examples(tree, examples) for tree in (old, new)])
