"""Read a saved tree. Kernels check no index, so everything that they will read is checked here."""

import json
import math
import os
from datetime import date, datetime, time
from typing import Any, TypeVar, get_args

import numpy as np

from penjing import limits
from penjing.errors import Error, quoted
from penjing.kernels.records import (
    AT_MOST,
    BELOW,
    BLANK_SPLIT,
    EACH_LEVEL,
    GROUPS,
    NO_BRANCH,
    ONE_LEVEL,
    PRESENCE,
    SPLIT,
    UP_TO_LEVEL,
)
from penjing.tree.loss import Floats, Objective
from penjing.tree.saving import EVERY_BRANCH, FORMAT, TESTS, VERSION
from penjing.tree.schema import Column, Kind, Label, Schema, encode_moment, text_of
from penjing.tree.splits import N_RIVALS, N_SURROGATES, Splits
from penjing.tree.tree import Origin, PathStep, Tree

Wanted = TypeVar("Wanted")
Entry = dict[str, Any]

_KINDS = {name: kind for kind, name in TESTS.items()}
_MOMENTS: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}
_REQUIRED: Any = object()


class _Damage(Exception):
    """What is wrong with a file, as the end of a sentence."""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise _Damage(fault)


def _get(entry: object, key: str, kind: type[Wanted], default: Any = _REQUIRED) -> Wanted:
    if not isinstance(entry, dict):
        raise _Damage(f"{quoted(entry)} stands where an object with '{key}' should")
    value = entry.get(key)
    if value is None:
        _require(default is not _REQUIRED, f"'{key}' is missing")
        return default
    if kind is float:
        value = _number(value, key)
    if type(value) is not kind:
        raise _Damage(f"'{key}' cannot be {quoted(value)}")
    return value


def _number(value: object, name: str, least: float = -math.inf, most: float = math.inf) -> float:
    if type(value) is int and abs(value) < 1e308:
        value = float(value)
    if type(value) is not float or not math.isfinite(value) or not least <= value <= most:
        raise _Damage(f"'{name}' cannot be {quoted(value)}")
    return value


def _texts(entry: Entry, key: str) -> tuple[str, ...]:
    texts = _get(entry, key, list)
    _require(all(type(text) is str for text in texts), f"'{key}' must hold only text")
    return tuple(texts)


def _moment(kind: str, text: str) -> Any:
    try:
        return _MOMENTS[kind].fromisoformat(text)
    except (KeyError, ValueError):
        raise _Damage(f"{quoted(text)} is not a {quoted(kind)}") from None


def _label(value: Any) -> Label:
    if value in ({"float": "inf"}, {"float": "-inf"}):
        return float(value["float"])
    if isinstance(value, dict) and len(value) == 1:
        (kind,) = value
        return _moment(kind, _get(value, kind, str))
    return value if isinstance(value, str | int) else _number(value, "levels")


def _column(entry: Entry, most_levels: int = limits.LEVELS) -> Column:
    name, kind = _get(entry, "name", str), _get(entry, "kind", str)
    _require(kind in get_args(Kind), f"column {quoted(name)} is of no known kind")
    levels = tuple(map(_label, _get(entry, "levels", list))) if kind == "category" else ()
    _require(len(levels) <= most_levels, f"{quoted(name)} has more than {most_levels:,} levels")
    _require(len(set(map(text_of, levels))) == len(levels), f"a level of {quoted(name)} comes twice")
    return Column(name, kind, levels, _get(entry, "ordered", bool, False), _get(entry, "spelling", str, None))  # type: ignore[arg-type]


def _schema(document: Entry) -> Schema:
    columns = tuple(map(_column, _get(document, "columns", list)))
    names, inputs = {column.name for column in columns}, _texts(document, "inputs")
    _require(0 < len(columns) <= limits.COLUMNS, f"a model has from 1 to {limits.COLUMNS:,} columns")
    _require(len(names) == len(columns) and len(set(inputs)) == len(inputs), "a column comes twice")
    _require(names <= set(inputs), "a column is not among the inputs")
    target = _column(_get(document, "target", dict), limits.CLASSES)
    _require(target.kind == "number" or target.levels, "the target has no classes")
    named, ignore_case = _get(document, "named", bool), _get(document, "ignore_case", bool)
    return Schema(columns, target, inputs, named, _texts(document, "missing_values"), ignore_case)


def _objective(document: Entry, schema: Schema) -> Objective:
    criterion, n_classes = _get(document, "criterion", str), len(schema.target.levels)
    suitable = ("squared_error",) if schema.regression else ("entropy", "gain_ratio", "gini")
    _require(criterion in suitable, f"the criterion {quoted(criterion)} does not suit the target")
    rows, slack = _get(document, "costs", list, None), _number(document.get("slack"), "slack", 0, 1)
    if rows is None:
        return Objective(criterion, n_classes, None, slack)
    square = len(rows) == n_classes and all(type(row) is list and len(row) == n_classes for row in rows)
    _require(square, "'costs' needs a row and a column for each class")
    costs = np.array([[_number(cost, "costs", 0, limits.LARGEST_WEIGHT) for cost in row] for row in rows])
    _require(costs.any(), "no mistake has a cost")
    return Objective(criterion, n_classes, costs, slack)


def _origin(document: Entry, schema: Schema, forced: frozenset[int]) -> Origin:
    settings = _get(document, "settings", dict)
    for value in settings.values():
        if not isinstance(value, str | int):
            _number(value, "settings")
    path = tuple(
        PathStep(
            _get(step, "cp", float),
            _get(step, "leaves", int),
            _get(step, "training_error", float),
            _get(step, "cv_error", float, None),
            _get(step, "cv_standard_error", float, None),
        )
        for step in _get(document, "path", list)
    )
    score, weight = _get(document, "validation_score", float, None), _get(document, "validation_weight", float, None)
    _require((score is None) == (weight is None), "the validation score and its weight must come together")
    listed = _get(document, "class_factors", list, None)
    if listed is None:
        return Origin(settings, path, score, weight, forced)
    _require(len(listed) == len(schema.target.levels) > 0, "'class_factors' needs a number for each class")
    return Origin(settings, path, score, weight, forced, tuple(_number(one, "class_factors", 0) for one in listed))


def _estimates(nodes: list[Entry], schema: Schema) -> Floats | None:
    if not any("estimate" in entry for entry in nodes):
        return None
    listed = [_get(entry, "estimate", list) for entry in nodes]
    width = len(schema.target.levels) or 1
    _require(all(len(numbers) == width for numbers in listed), "an estimate is of the wrong length")
    bounds = (-limits.LARGEST_TARGET, limits.LARGEST_TARGET) if schema.regression else (0, 1)
    estimates = np.array([[_number(number, "estimate", *bounds) for number in numbers] for numbers in listed])
    _require(schema.regression or np.allclose(estimates.sum(axis=1), 1), "a node's probabilities do not sum to 1")
    return estimates


def _sums(nodes: list[Entry], schema: Schema) -> Floats:
    classes = {text_of(label): k for k, label in enumerate(schema.target.levels)}
    _require(len(nodes) * len(classes) <= limits.SUMS, f"its nodes times its classes are more than {limits.SUMS:,}")
    sums = np.zeros((len(nodes), len(classes) or 3))
    most_weight = limits.LARGEST_WEIGHT**2 * limits.ROWS
    for node, entry in zip(sums, nodes, strict=True):
        if schema.regression:
            node[0] = _number(entry.get("weight"), "weight", 0, most_weight)
            node[1] = _number(entry.get("mean"), "mean", -limits.LARGEST_TARGET, limits.LARGEST_TARGET)
            node[2] = _number(entry.get("squares"), "squares", 0, 4 * node[0] * limits.LARGEST_TARGET**2)
            continue
        for label, count in _get(entry, "counts", dict).items():
            _require(label in classes, "a count is for no known class")
            node[classes[label]] = _number(count, "counts", 0, most_weight)
    return sums


class _SplitReader:
    """Turns the file's splits into records, and gathers the levels that they list."""

    def __init__(self, schema: Schema) -> None:
        self.columns = {column.name: (position, column) for position, column in enumerate(schema.columns)}
        self.codes = [{text_of(level): code for code, level in enumerate(c.levels)} for c in schema.columns]
        self.levels: list[tuple[int, int]] = []

    def code(self, position: int, level: object) -> int:
        if type(level) is not str or level not in self.codes[position]:
            raise _Damage(f"a split names the unknown level {quoted(level)}")
        return self.codes[position][level]

    def record(self, entry: Entry, n_branches: int | None = None) -> tuple[Any, ...]:
        name, test = _get(entry, "column", str), _get(entry, "test", str)
        if name not in self.columns or test not in _KINDS:
            raise _Damage(f"there is no test {quoted(test)} on a column {quoted(name)}")
        (position, column), kind = self.columns[name], _KINDS[test]
        suits = kind == PRESENCE or (kind in (AT_MOST, BELOW)) == (column.kind != "category")
        _require(suits, "a test does not suit its column")
        threshold, branches, rest, first = 0.0, 2, NO_BRANCH, len(self.levels)
        if kind in (AT_MOST, BELOW) and column.kind == "number":
            threshold = _get(entry, "threshold", float)
        elif kind in (AT_MOST, BELOW):
            moment = _moment(column.kind, _get(entry, "threshold", str))
            _require(getattr(moment, "tzinfo", None) is None, "a threshold has a time zone")
            threshold = encode_moment(moment, column.kind)
        elif kind in (ONE_LEVEL, UP_TO_LEVEL):
            threshold = self.code(position, entry.get("level"))
        elif kind == EACH_LEVEL:
            branches = len(column.levels)
        elif kind == GROUPS:
            groups = _get(entry, "groups", list)
            _require(all(type(group) is list for group in groups), "'groups' must hold lists of levels")
            pairs = sorted((self.code(position, level), b) for b, group in enumerate(groups) for level in group)
            _require(len(dict(pairs)) == len(pairs), "a level is in two groups")
            self.levels += pairs
            rest = len(groups) if _get(entry, "rest", bool, False) else NO_BRANCH
            branches = len(groups) + (rest != NO_BRANCH)
        _require(branches >= 2 and n_branches in (None, branches), "a split's branches do not match its children")
        flipped = _get(entry, "flipped", bool, False)
        _require(
            not flipped or (branches == 2 and rest == NO_BRANCH and kind != EACH_LEVEL), "a split cannot be flipped"
        )
        missing = NO_BRANCH
        if entry.get("missing", EVERY_BRANCH) != EVERY_BRANCH:
            missing = _get(entry, "missing", int)
            _require(0 <= missing < branches, "missing values go to no known branch")
        _require(kind != PRESENCE or missing == 1 - flipped, "a test for presence sends missing values the wrong way")
        scores = _get(entry, "gain", float), _get(entry, "intrinsic_value", float, 0.0)
        learned = _get(entry, "learned", bool, False)
        return threshold, *scores, position, first, len(self.levels), rest, missing, branches, kind, flipped, learned

    def padded(self, entry: Entry, key: str, width: int, n_branches: int | None) -> list[tuple[Any, ...]]:
        entries = _get(entry, key, list, [])
        _require(len(entries) <= width, f"a node has too many {key}")
        return [self.record(split, n_branches) for split in entries] + [BLANK_SPLIT.item()] * (width - len(entries))


def _tree(document: Entry) -> Tree:
    schema = _schema(document)
    nodes = _get(document, "nodes", list)
    ids = [_get(entry, "id", int) for entry in nodes]
    _require(ids and len(set(ids)) == len(ids) and 0 <= min(ids) <= max(ids) < 2**31, "nodes need ids of their own")

    reader = _SplitReader(schema)
    n_surrogates = N_SURROGATES if any(entry.get("surrogates") for entry in nodes) else 0
    rules: list[list[tuple[Any, ...]]] = []
    rivals = []
    split_of = np.full(len(nodes), -1, np.intp)
    linked = 1
    for node, entry in enumerate(nodes):
        children = _get(entry, "children", list, [])
        # So each node has one parent, which comes before it: there can be no loop, and no stray node.
        in_order = node < linked and children == ids[linked : linked + len(children)]
        _require(in_order, "the nodes are not one tree, listed breadth first")
        linked += len(children)
        if children or "split" in entry:
            split_of[node] = len(rules)
            chosen = reader.record(_get(entry, "split", dict), len(children))
            rules.append([chosen, *reader.padded(entry, "surrogates", n_surrogates, len(children))])
            rivals.append(reader.padded(entry, "rivals", N_RIVALS, None))

    splits = Splits(
        np.array(rules, SPLIT).reshape(-1, 1 + n_surrogates),
        np.array(rivals, SPLIT).reshape(-1, N_RIVALS),
        np.array(reader.levels, np.int32).reshape(-1, 2),
    )
    objective = _objective(document, schema)
    origin = _origin(document, schema, frozenset(entry["id"] for entry in nodes if _get(entry, "forced", bool, False)))
    sums, estimates = _sums(nodes, schema), _estimates(nodes, schema)
    tree = Tree(schema, objective, splits, split_of, sums, np.array(ids, np.intp), origin, estimates)
    _require(tree.depths[-1] <= limits.MODEL_DEPTH, f"it is more than {limits.MODEL_DEPTH:,} levels deep")
    below = np.bincount(tree.parents[1:], tree.weights[1:], len(tree))[~tree.is_leaf]
    adds_up = np.allclose(below, tree.weights[~tree.is_leaf], rtol=1e-6, atol=0)
    _require(tree.weights[0] > 0 and below.all() and adds_up, "a node's weight is not the sum of its children's")
    return tree


def parse(text: str | bytes, name: object) -> Tree:
    """Check a model's text and make its tree."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Error(f"The model {name} is damaged, or is no model: it is not valid JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Error(f"{name} is not a penjing model. Make one with `penjing fit -o` or `tree.save`.")
    try:
        version = _get(document, "version", int)
        if version > VERSION:
            raise Error(
                f"The model {name} has the newer format version {quoted(version)}, and this penjing reads up to "
                f"{VERSION}. Upgrade penjing."
            )
        _require(version >= 1, f"there is no format version {quoted(version)}")
        return _tree(document)
    except _Damage as damage:
        raise Error(f"The model {name} is damaged: {damage}. Save it again, or fit it again.") from None


def load(path: str | os.PathLike[str]) -> Tree:
    """Read and check a model file."""
    if not isinstance(path, str | os.PathLike):
        raise Error(f"A model is loaded from a path, not from {quoted(path)}.")
    try:
        with open(os.path.expanduser(path), "rb") as file:
            if os.fstat(file.fileno()).st_size > limits.MODEL_BYTES:
                raise Error(
                    f"{path} is past the limit of {limits.MODEL_BYTES:,} bytes for a model. Is it the right file?"
                )
            return parse(file.read(limits.MODEL_BYTES), path)
    except OSError as error:
        raise Error(f"Cannot read the model {path}: {error.strerror}.") from None
