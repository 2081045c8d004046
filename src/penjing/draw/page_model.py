"""A tree as the plain values that the report's scripts read. Its cards and rules are the picture's and the text's."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from penjing.draw import colours
from penjing.draw.cards import Deck, rows
from penjing.draw.geometry import THICKEST, Item
from penjing.draw.tags import Tag, tag_of
from penjing.explain.layout import amount, shown
from penjing.explain.rivals import LOOKED_AHEAD, Rivals
from penjing.explain.rules import rule_text
from penjing.explain.text import smoothing_line
from penjing.explain.wording import LEVELS_TO_LIST, branch_label
from penjing.kernels.records import TOLERANCE
from penjing.tables.cells import Blanks
from penjing.tree.conditions import And, Condition, Fork, Interval, IsMissing, Not, OneOf, Or, fork_at
from penjing.tree.tree import Tree

Plain = dict[str, Any]


class _Speller:
    """Spells conditions as nested lists, for `holds` in page/scoring.js."""

    def __init__(self, tree: Tree) -> None:
        columns = tree.schema.columns
        self.positions = {column.name: j for j, column in enumerate(columns)}
        self.codes = {j: {level: code for code, level in enumerate(columns[j].levels)} for j in tree.used_columns}

    def condition(self, condition: Condition) -> list[Any]:
        match condition:
            case Interval(column, low, high):
                j, ends = self.positions[column.name], ((">", low), ("<", high))
                # As text, because JSON has no infinity.
                return ["and", *([sign + "=" * end.included, j, json.dumps(end.value)] for sign, end in ends if end)]
            case OneOf(column, levels):
                j = self.positions[column.name]
                return ["in", j, [self.codes[j][level] for level in levels]]
            case IsMissing(column):
                return ["missing", self.positions[column.name]]
            case Not(part):
                return ["not", self.condition(part)]
            case And(parts):
                return ["and", *map(self.condition, parts)]
            case Or(parts):
                return ["or", *map(self.condition, parts)]

    def fork(self, fork: Fork) -> Plain:
        return {
            "tests": [[picks and self.condition(picks) for picks in test.branches] for test in fork.tests],
            "columns": [self.positions[test.column.name] for test in fork.tests],
            "fallback": fork.fallback,
            "shares": fork.shares,
        }


def _contest(rivals: Rivals) -> Plain:
    lines = [
        {"split": rival.split, "score": rival.score, "figure": f"{rival.score:.4g}", "remark": note}
        for rival, note in zip(rivals, rivals._notes(), strict=True)
    ]
    return {"rivals": lines, "why": LOOKED_AHEAD * rivals._looked_ahead}


def _node(deck: Deck, node: int, tag: Tag) -> Plain:
    tree, card, weight = deck.tree, deck.card(node), float(deck.tree.weights[node])
    item = Item(int(tree.parents[node]), int(tree.depths[node]), card, tag, weight / tree.weights[0])
    entry = vars(card) | {
        "id": int(tree.ids[node]),
        "parent": item.parent,
        "size": np.round(card.size).tolist(),
        "bar": [(round(start, 3), round(end, 3), colour) for start, end, colour in card.bar],
        "tag": asdict(tag) | {"size": np.round(tag.size).tolist()},
        "ink": colours.ink_on(card.colour),
        "tint": item.tint,
        "thickness": round(item.thickness, 1),
        "flow": round(THICKEST * item.share, 1),
        "weight": weight,
        "rows": rows(weight),
        "fit": deck.fit(node) if weight else "",
        "says": deck.answer(tree.answers[node]),
        "rule": rule_text(tree, node),
    }
    if not tree.schema.regression:
        sums = tree.sums[node]
        entry["counts"] = [(k, amount(sums[k]), round(sums[k] / weight, 4)) for k in np.flatnonzero(sums).tolist()]
    if tree.is_leaf[node]:
        entry |= {"answer": tree.answers[node].item(), "outputs": tree.outputs[node].tolist()}
    return entry


def _nodes(deck: Deck) -> list[Plain]:
    tree, speller, leaves = deck.tree, _Speller(deck.tree), deck.tree.leaves_below()
    nodes = [_node(deck, 0, Tag())]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        fork = fork_at(tree, node)
        nodes[node] |= {"fork": speller.fork(fork), "leaves": leaves[node]} | _contest(Rivals(tree, node))
        forced = bool(tree.forced[node] or nodes[node].get("forced"))
        for branch, child in enumerate(tree.children(node)):
            test, condition = branch_label(fork, branch, False, LEVELS_TO_LIST), branch_label(fork, branch, True)
            way = {"test": test, "condition": condition, "forced": forced}
            nodes.append(_node(deck, child, tag_of(fork, branch)) | way)
    return nodes


def model_of(deck: Deck) -> Plain:
    """The nodes, breadth first, and what scoring a row needs besides."""
    tree = deck.tree
    schema, costs = tree.schema, tree.objective.costs
    model: Plain = {
        "nodes": _nodes(deck),
        "columns": [shown(column.name) for column in schema.columns],
        "blanks": [number for number in Blanks(schema.missing_values).numbers if math.isfinite(number)],
        "criterion": "gain ratio" if tree.objective.criterion == "gain_ratio" else "gain",
        "tolerance": TOLERANCE,
        "smoothed": smoothing_line(tree),
        "dimmed": colours.TRACK,
    }
    if schema.regression:
        # A blend of leaves is shown with as many digits as they are.
        digits = max(len(node["says"].partition("e")[0].replace(".", "").lstrip("-0")) for node in model["nodes"])
        return model | {"classes": None, "measure": "RMSE", "digits": max(digits, 4)}
    classes = [
        {"name": shown(level), "colour": colour, "ink": colours.ink_on(colour)}
        for level, colour in zip(schema.target.levels, deck.class_colours, strict=True)
    ]
    objective = {"costs": None if costs is None else costs.tolist(), "slack": float(tree.objective.slack)}
    return model | objective | {"classes": classes, "measure": "Right"}
