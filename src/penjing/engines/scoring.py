"""Score a tree inside an engine. The SQL export answers each row, and the rows come back grouped by their answers."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.engines.backend import Query, number
from penjing.engines.rows import SqlRows
from penjing.export.sql import Expressions
from penjing.score.metrics import NumberScores, Scores, guess_of, prior, scores_of
from penjing.tables.examples import Examples
from penjing.tree.loss import Floats
from penjing.tree.schema import Column, Schema
from penjing.tree.tree import Tree


def over_values(tree: Tree, dialect: str) -> Expressions:
    """A tree's answers as SQL over encoded values: the export of the same tree with positions for names and levels."""

    def encoded(name: str, column: Column) -> Column:
        kind: Any = "category" if column.kind == "category" else "number"
        return Column(name, kind, tuple(range(len(column.levels))), column.ordered)

    columns = tuple(encoded(f"x{j}", column) for j, column in enumerate(tree.schema.columns))
    schema = Schema(columns, encoded("y", tree.schema.target), tuple(column.name for column in columns))
    return Expressions(replace(tree, schema=schema), dialect)


def _with_answers(rows: SqlRows, tree: Tree, probabilities: bool = False) -> Query:
    """Each row's target and weight, its answer `a`, and if asked its probabilities `q{k}`."""
    sql = over_values(tree, rows.backend.name)
    added = [f"{sql.prediction} AS a"]
    added += [f"{share} AS q{k}" for k, share in enumerate(sql.probabilities if probabilities else ())]
    values = rows.coding.unpacked(rows.backend, rows.query, tree.used_columns) if rows.coding else rows.query
    return values.select(", ".join(["y", *["w"] * rows.weighted, *added]))


def _examples(rows: SqlRows, targets: NDArray[Any], weights: NDArray[Any]) -> Examples:
    targets = targets.astype(float if rows.schema.regression else np.int32)
    return Examples(rows.schema, np.empty((len(targets), 0)), targets, weights.astype(float))


def _by_class(rows: SqlRows, tree: Tree, probabilities: bool) -> tuple[Examples, NDArray[Any], Floats]:
    groups = ", ".join(["y", "a", *(f"q{k}" for k in range(tree.objective.n_classes * probabilities))])
    grouped = _with_answers(rows, tree, probabilities).select(f"{rows.total()}, {groups}", f"GROUP BY {groups}")
    weights, classes, answers, *outputs = rows.backend.columns(grouped)
    return _examples(rows, classes, weights), answers.astype(np.intp), np.array(outputs, float).T


def answered(rows: SqlRows, tree: Tree) -> tuple[Examples, NDArray[Any]]:
    """A few rows with their answers, which have the accuracy or the R² of them all."""
    if not tree.schema.regression:
        return _by_class(rows, tree, probabilities=False)[:2]
    asked = f"a, {rows.total()}, {rows.total('(y - a)')}, {rows.total('pow(y - a, 2)')}, min(y), max(y)"
    answers, weights, first, second, low, high = rows.backend.columns(
        _with_answers(rows, tree).select(asked, "GROUP BY a")
    )
    # Two rows, one standard deviation either side of a group's mean, have its weight, mean and squares.
    means = (answers + first / weights).clip(low, high)
    spreads = np.sqrt((second / weights - (first / weights) ** 2).clip(0)) * (low < high)
    return _examples(rows, np.append(means - spreads, means + spreads), np.tile(weights / 2, 2)), np.tile(answers, 2)


def score_tree(rows: SqlRows, tree: Tree) -> tuple[Scores, Scores]:
    """A tree's scores, and those of always guessing."""
    costs, guess = tree.objective.costs, guess_of(tree)
    if not tree.schema.regression:
        examples, answers, outputs = _by_class(rows, tree, probabilities=True)
        guessed = np.full(len(examples), guess), prior(tree).repeat(len(examples), axis=0)
        return scores_of(examples, answers, outputs, costs), scores_of(examples, *guessed, costs)
    examples, answers = answered(rows, tree)
    asked = f"{rows.total('abs(y - a)')}, {rows.total(f'abs(y - {number(guess)})')}"
    (distances,) = rows.backend.rows(_with_answers(rows, tree).select(asked))

    def scores(answers: Floats, distance: float) -> NumberScores:
        found = scores_of(examples, answers, answers[:, None], None)
        assert isinstance(found, NumberScores)
        return replace(found, mae=distance / found.rows)

    return scores(answers, distances[0]), scores(np.full(len(answers), guess), distances[1])
