"""Write a tree as JSON, one node to a line. docs/reference/model-format.md describes the format."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, time
from typing import Any

import numpy as np

from penjing import limits
from penjing.atomic_write import atomic
from penjing.column import Column, Label, text_of
from penjing.errors import Error
from penjing.kernels.records import GROUPS, NO_BRANCH, NO_SPLIT, ONE_LEVEL, SPLIT
from penjing.messages import tr
from penjing.tasks.poisson import Poisson
from penjing.tree.file_format import CHOSEN_BY, EVERY_BRANCH, FORMAT, TESTS, VERSION
from penjing.tree.significance import Significance
from penjing.tree.splits import CUTS, Records, groups_of, thresholds_of
from penjing.tree.tree import Tree

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _label(label: Label) -> Any:
    if isinstance(label, date | time):
        return {type(label).__name__: label.isoformat()}
    return {"float": repr(label)} if label in (float("inf"), -float("inf")) else label


def _number(value: float) -> float:
    """A whole number as an int, so that it is written without '.0'."""
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _numbers(named: dict[str, Any]) -> dict[str, Any]:
    return {key: _numbers(value) if isinstance(value, dict) else _number(value) for key, value in named.items()}


def _score(value: float) -> float:
    # Further digits are rounding noise, which would make the file depend on the order of the rows.
    return float(f"{value:.9g}")


def _column(column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": column.name, "kind": column.kind}
    if column.kind == "category":
        entry |= {"levels": [_label(level) for level in column.levels], "ordered": column.ordered}
    optional = {"spelling": column.spelling, "row_number": column.row_number, "zero_one": column.zero_one}
    entry |= {key: value for key, value in optional.items() if value}
    if column.signs != ():
        entry["signs"] = column.signs
    if column.missing_share is not None:
        entry["missing_share"] = _number(_score(column.missing_share))
    if column.level_rows:
        entry["level_rows"] = [_number(_score(rows)) for rows in column.level_rows]
    return entry


def _threshold(column: Column, threshold: float) -> float | str:
    return _number(threshold) if column.kind == "number" else text_of(column.decode(threshold))


def _split(tree: Tree, record: dict[str, Any]) -> dict[str, Any]:
    column, kind, listed = tree.schema.columns[record["column"]], record["kind"], tree.splits.listed
    entry: dict[str, Any] = {"column": column.name, "test": TESTS[kind]}
    if record["first"] < record["last"] and kind in CUTS:
        entry["thresholds"] = [_threshold(column, threshold) for threshold in thresholds_of(record, listed)]
    elif kind in (*CUTS, ONE_LEVEL):
        entry["level" if column.kind == "category" else "threshold"] = _threshold(column, record["threshold"])
    elif kind == GROUPS:
        has_rest = record["rest"] != NO_BRANCH
        entry["groups"] = [[] for _ in range(record["rest"] if has_rest else record["branches"])]
        for code, branch in groups_of(record, listed).items():
            entry["groups"][branch].append(text_of(column.levels[code]))
        if has_rest:
            entry["rest"] = True
    if record["flipped"]:
        entry["flipped"] = True
    if record["missing"] != NO_BRANCH:
        entry["missing"] = record["missing"]
    if record["learned"]:
        entry["learned"] = True
    entry["gain"] = _score(record["gain"])
    if record["intrinsic_value"]:
        entry["intrinsic_value"] = _score(record["intrinsic_value"])
    if record["df"]:
        entry |= {name: _number(_score(record[name])) for name in Significance._fields if record[name]}
    return entry


def _splits(tree: Tree, records: Records) -> list[dict[str, Any]]:
    filled = records[records["kind"] != NO_SPLIT].tolist()
    return [_split(tree, dict(zip(SPLIT.names or (), record, strict=True))) for record in filled]


def node_entries(tree: Tree) -> Iterator[dict[str, Any]]:
    """Each node as the file holds it."""
    ids = tree.ids.tolist()
    for node, row in enumerate(tree.split_of.tolist()):
        entry: dict[str, Any] = {"id": ids[node], **_numbers(tree.task.named_sums(tree.sums[node]))}
        if tree.estimates is not None:
            entry["estimate"] = tree.estimates[node].tolist()
        if tree.quantiles is not None and not np.isnan(tree.quantiles[node]).any():
            entry["quantiles"] = list(map(_number, tree.quantiles[node].tolist()))
        if tree.row_weights is not None and tree.weights[node]:
            entry["row_weight"] = _score(tree.row_weights[node])
        if ids[node] in tree.labels:
            entry["label"] = tree.labels[ids[node]]
        if tree.forced[node]:
            entry["forced"] = True
        if chosen_by := CHOSEN_BY.get(tree.chosen_by[node]):
            entry["chosen_by"] = chosen_by
        if row >= 0:
            chosen, *surrogates = _splits(tree, tree.splits.tests[row])
            entry["split"] = chosen | {"missing": chosen.get("missing", EVERY_BRANCH)}
            entry["children"] = [ids[child] for child in tree.children(node)]
            if surrogates:
                entry["surrogates"] = surrogates
            entry["rivals"] = _splits(tree, tree.splits.rivals[row])
        yield entry


def lines(tree: Tree) -> Iterator[str]:
    """The file's text, in pieces."""
    schema, task, info = tree.schema, tree.task, tree.info
    head = {
        "format": FORMAT,
        "version": VERSION,
        "target": _column(schema.target),
        "inputs": schema.inputs,
        "named": schema.named,
        "missing_values": schema.missing_values,
        "ignore_case": schema.ignore_case,
        "criterion": task.criterion,
        **({"exposure": schema.exposure, "overall_rate": task.overall_rate} if isinstance(task, Poisson) else {}),
        "scoring": task.scoring,
        "event": None if task.event is None else text_of(task.classes[task.event]),
        "cutoff": tree.cutoff,
        "costs": None if task.costs is None else task.costs.tolist(),
        "directions": {column.name: way for column, way in zip(schema.columns, task.directions, strict=False) if way},
        "slack": _number(float(task.slack)),
        "class_factors": info.class_factors,
        "row_weight": None if info.row_weight is None else _score(info.row_weight),
        "weighted": info.weighted,
        "settings": dict(info.settings),
        "validation_score": info.validation_score,
        "validation_weight": info.validation_weight,
        "one_leaf": info.one_leaf,
    }
    yield "{\n" + ",\n".join(f' "{key}": {_encode(value)}' for key, value in head.items())
    lists = {"columns": map(_column, schema.columns), "path": map(asdict, info.path), "nodes": node_entries(tree)}
    for key, entries in lists.items():
        yield f',\n "{key}": ['
        for position, entry in enumerate(entries):
            yield f"{',' if position else ''}\n  {_encode(entry)}"
        yield "\n ]"
    yield "\n}\n"


def save(tree: Tree, path: str | os.PathLike[str]) -> None:
    """Write the file whole or not at all, and never one that `load` would refuse."""
    size = 0
    with atomic(path, encoding=None) as file:
        for text in lines(tree):
            # A lone surrogate cannot be UTF-8, and `backslashreplace` writes it as JSON's own escape.
            size += file.write(text.encode("utf-8", "backslashreplace"))
            if size > limits.MODEL_BYTES or tree.depths[-1] > limits.MODEL_DEPTH:
                raise Error(
                    tr(
                        "A model file holds at most {size:,} bytes and {depth:,} levels of depth. "
                        "Prune the tree, or set {option.max_leaf_nodes}.",
                        size=limits.MODEL_BYTES,
                        depth=limits.MODEL_DEPTH,
                    )
                )
