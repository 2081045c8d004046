"""Write a tree as JSON, a node to a line. docs/model-format.md describes the format."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, time
from typing import Any

from penjing import limits
from penjing.errors import Error
from penjing.kernels.records import (
    AT_MOST,
    BELOW,
    EACH_LEVEL,
    GROUPS,
    NO_BRANCH,
    NO_SPLIT,
    ONE_LEVEL,
    PRESENCE,
    UP_TO_LEVEL,
)
from penjing.tree.schema import Column, Label, text_of
from penjing.tree.tree import Tree
from penjing.writing import atomic

FORMAT = "penjing-tree"
VERSION = 1
TESTS = {
    AT_MOST: "<=",
    BELOW: "<",
    UP_TO_LEVEL: "up to",
    ONE_LEVEL: "is",
    GROUPS: "groups",
    EACH_LEVEL: "each level",
    PRESENCE: "present",
}
EVERY_BRANCH = "every branch"

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _label(label: Label) -> Any:
    if isinstance(label, date | time):
        return {type(label).__name__: label.isoformat()}
    return {"float": repr(label)} if label in (float("inf"), -float("inf")) else label


def _number(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _column(column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": column.name, "kind": column.kind}
    if column.kind == "category":
        entry |= {"levels": [_label(level) for level in column.levels], "ordered": column.ordered}
    return entry | ({"spelling": column.spelling} if column.spelling else {})


def _split(tree: Tree, record: tuple[Any, ...]) -> dict[str, Any]:
    threshold, gain, intrinsic_value, position, first, last, rest, missing, branches, kind, flipped, learned = record
    column = tree.schema.columns[position]
    entry: dict[str, Any] = {"column": column.name, "test": TESTS[kind]}
    if kind in (AT_MOST, BELOW):
        entry["threshold"] = _number(threshold) if column.kind == "number" else str(column.decode(threshold))
    elif kind in (ONE_LEVEL, UP_TO_LEVEL):
        entry["level"] = text_of(column.decode(threshold))
    elif kind == GROUPS:
        entry["groups"] = [[] for _ in range(branches - (rest != NO_BRANCH))]
        for code, branch in tree.splits.levels[first:last].tolist():
            entry["groups"][branch].append(text_of(column.levels[code]))
        if rest != NO_BRANCH:
            entry["rest"] = True
    if flipped:
        entry["flipped"] = True
    if missing != NO_BRANCH:
        entry["missing"] = missing
    if learned:
        entry["learned"] = True
    # Digits past these are rounding noise, which would make the file depend on the order of the rows.
    entry["gain"] = float(f"{gain:.9g}")
    if intrinsic_value:
        entry["intrinsic_value"] = float(f"{intrinsic_value:.9g}")
    return entry


def node_entries(tree: Tree) -> Iterator[dict[str, Any]]:
    """Each node as the file holds it."""
    classes = [text_of(label) for label in tree.schema.target.levels]
    ids = tree.ids.tolist()
    for node, index in enumerate(tree.split_of.tolist()):
        entry: dict[str, Any] = {"id": ids[node]}
        sums = tree.sums[node]
        if tree.schema.regression:
            entry |= zip(("weight", "mean", "squares"), map(_number, sums.tolist()), strict=True)
        else:
            entry["counts"] = {classes[k]: _number(float(sums[k])) for k in sums.nonzero()[0]}
        if tree.estimates is not None:
            entry["estimate"] = tree.estimates[node].tolist()
        if tree.forced[node]:
            entry["forced"] = True
        if index >= 0:
            chosen, *surrogates = _splits(tree, tree.splits.rules[index])
            entry["split"] = chosen | {"missing": chosen.get("missing", EVERY_BRANCH)}
            entry["children"] = [ids[child] for child in tree.children(node)]
            if surrogates:
                entry["surrogates"] = surrogates
            entry["rivals"] = _splits(tree, tree.splits.rivals[index])
        yield entry


def _splits(tree: Tree, records: Any) -> list[dict[str, Any]]:
    return [_split(tree, record) for record in records[records["kind"] != NO_SPLIT].tolist()]


def lines(tree: Tree) -> Iterator[str]:
    """The file's text, in pieces."""
    schema, origin, costs = tree.schema, tree.origin, tree.objective.costs
    head = {
        "format": FORMAT,
        "version": VERSION,
        "target": _column(schema.target),
        "inputs": schema.inputs,
        "named": schema.named,
        "missing_values": schema.missing_values,
        "ignore_case": schema.ignore_case,
        "criterion": tree.objective.criterion,
        "costs": None if costs is None else costs.tolist(),
        "slack": _number(float(tree.objective.slack)),
        "class_factors": origin.class_factors,
        "settings": dict(origin.settings),
        "validation_score": origin.validation_score,
        "validation_weight": origin.validation_weight,
    }
    yield "{\n" + ",\n".join(f' "{key}": {_encode(value)}' for key, value in head.items())
    tables = {"columns": map(_column, schema.columns), "path": map(asdict, origin.path), "nodes": node_entries(tree)}
    for key, entries in tables.items():
        yield f',\n "{key}": ['
        for place, entry in enumerate(entries):
            yield f"{',' if place else ''}\n  {_encode(entry)}"
        yield "\n ]"
    yield "\n}\n"


def save(tree: Tree, path: str | os.PathLike[str]) -> None:
    """Write the file whole or not at all, and never one that `load` would refuse."""
    size = 0
    with atomic(path, encoding=None) as file:
        for text in lines(tree):
            # A lone surrogate cannot be UTF-8, and this spells it as JSON's own escape.
            size += file.write(text.encode("utf-8", "backslashreplace"))
            if size > limits.MODEL_BYTES or tree.depths[-1] > limits.MODEL_DEPTH:
                raise Error(
                    f"A model file holds at most {limits.MODEL_BYTES:,} bytes and {limits.MODEL_DEPTH:,} levels of "
                    "depth. "
                    "Prune the tree, or set max_leaf_nodes."
                )
