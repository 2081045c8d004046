"""Read a saved tree of any format version.

msgspec checks the types in `file_format.py`. The kernels check no index, so the structure that they rely on is
checked here.
"""

import json
import math
import os
from dataclasses import replace
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from penjing import limits
from penjing.arrays import Floats, Indices
from penjing.column import Column, Label, encode_moment, text_of
from penjing.errors import Error, cause_of, quoted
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
)
from penjing.messages import tr
from penjing.tasks import Task, task_for
from penjing.tasks.poisson import SUM_NAMES, Poisson
from penjing.tree.file_format import (
    CHOSEN_BY,
    FORMAT,
    TESTS,
    VERSION,
    SavedColumn,
    SavedLevel,
    SavedNode,
    SavedSplit,
    SavedTree,
)
from penjing.tree.fit_info import ChosenBy, FitInfo, PathStep
from penjing.tree.monotone import keeps_constraints
from penjing.tree.operations import with_default_event
from penjing.tree.schema import Schema
from penjing.tree.splits import CUTS, N_RIVALS, N_SURROGATES, Splits, later_bands
from penjing.tree.tree import Tree

_KINDS = {name: kind for kind, name in TESTS.items()}
_REASONS = {None: ChosenBy.UNKNOWN} | {name: reason for reason, name in CHOSEN_BY.items()}
_MOMENTS: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}

Record = tuple[Any, ...]


class _DamageError(Exception):
    """What is wrong with a file, as a sentence that `parse` adds the file's name to."""


def _moment(kind: str, text: object) -> Any:
    try:
        return _MOMENTS[kind].fromisoformat(text)
    except (KeyError, TypeError, ValueError):
        raise _DamageError(tr("{text} is not a {kind}.", text=quoted(text), kind=quoted(kind))) from None


def _label(level: SavedLevel) -> Label:
    if not isinstance(level, dict):
        return level
    if level in ({"float": "inf"}, {"float": "-inf"}):
        return float(level["float"])
    if len(level) != 1:
        raise _DamageError(tr("{level} is not a level.", level=quoted(level)))
    return _moment(*next(iter(level.items())))


def _column(saved: SavedColumn, max_levels: int = limits.LEVELS) -> Column:
    levels = tuple(map(_label, saved.levels)) if saved.kind == "category" else ()
    if len(levels) > max_levels:
        raise _DamageError(tr("{name} has more than {limit:,} levels.", name=quoted(saved.name), limit=max_levels))
    if len(set(map(text_of, levels))) < len(levels):
        raise _DamageError(tr("A level of {name} comes twice.", name=quoted(saved.name)))
    if len(saved.level_rows) not in (0, len(levels)):
        raise _DamageError(tr("'level_rows' needs a number for each level of {name}.", name=quoted(saved.name)))
    fields: dict[str, Any] = msgspec.structs.asdict(saved) | {"levels": levels}
    return Column(**fields)


def _schema(saved: SavedTree) -> Schema:
    if saved.version == 1:
        for column in (*saved.columns, saved.target):
            column.signs = () if column.kind == "category" else None
    columns = tuple(map(_column, saved.columns))
    names = {column.name for column in columns}
    if len(names) < len(columns) or len(set(saved.inputs)) < len(saved.inputs):
        raise _DamageError(tr("A column comes twice."))
    if not names <= set(saved.inputs):
        raise _DamageError(tr("A column is not among the inputs."))
    target = _column(saved.target, limits.CLASSES)
    if target.kind != "number" and not target.levels:
        raise _DamageError(tr("The target has no classes."))
    is_rate = saved.criterion == "poisson" and target.kind == "number"
    return Schema(
        columns, target, saved.inputs, saved.named, saved.missing_values, saved.ignore_case, is_rate, saved.exposure
    )


def _task(saved: SavedTree, target: Column) -> Task:
    try:
        task = replace(task_for(target, saved.criterion), slack=saved.slack)
    except Error:
        raise _DamageError(tr("The criterion {name} does not suit the target.", name=quoted(saved.criterion))) from None
    if isinstance(task, Poisson):
        if saved.overall_rate is None:
            raise _DamageError(tr("A tree of rates needs its 'overall_rate'."))
        task = replace(task, overall_rate=saved.overall_rate)
    if saved.scoring not in (None, *task.scorings):
        raise _DamageError(tr("The scoring {name} does not suit the target.", name=quoted(saved.scoring)))
    classes = list(map(text_of, task.classes))
    if saved.event not in (None, *classes):
        raise _DamageError(tr("The event {name} is not a class.", name=quoted(saved.event)))
    task = replace(task.scored_by(saved.scoring), event=None if saved.event is None else classes.index(saved.event))
    if saved.costs is None:
        return task
    if len(saved.costs) != task.n_classes or any(len(row) != task.n_classes for row in saved.costs):
        raise _DamageError(tr("'costs' needs a row and a column for each class."))
    if not np.any(saved.costs):
        raise _DamageError(tr("No mistake has a cost."))
    return replace(task, costs=np.array(saved.costs))


def _directions(saved: SavedTree, schema: Schema) -> tuple[int, ...]:
    can_have = {column.name for column in schema.columns if column.has_order}
    if saved.directions and (schema.task.n_classes > 2 or not saved.directions.keys() <= can_have):
        raise _DamageError(tr("'directions' needs columns that have an order, and at most two classes."))
    return tuple(saved.directions.get(column.name, 0) for column in schema.columns) if saved.directions else ()


def _info(saved: SavedTree, task: Task) -> FitInfo:
    if (saved.validation_score is None) != (saved.validation_weight is None):
        raise _DamageError(tr("The validation score and its weight must come together."))
    if saved.class_factors is not None and not 0 < len(saved.class_factors) == task.n_classes:
        raise _DamageError(tr("'class_factors' needs a number for each class."))
    if saved.one_leaf is not None and len(saved.nodes) > 1:
        raise _DamageError(tr("'one_leaf' is set, but the tree has splits."))
    path = tuple(PathStep(**msgspec.structs.asdict(step)) for step in saved.path)
    validation = saved.validation_score, saved.validation_weight
    return FitInfo(
        saved.settings, path, *validation, saved.class_factors, saved.one_leaf, saved.row_weight, saved.weighted
    )


def _class_sums(nodes: list[SavedNode], task: Task) -> Floats:
    if len(nodes) * task.n_classes > limits.SUMS:
        raise _DamageError(tr("Its nodes times its classes are more than {limit:,}.", limit=limits.SUMS))
    positions = {text_of(label): k for k, label in enumerate(task.classes)}
    sums = np.zeros((len(nodes), task.n_classes))
    for node_sums, node in zip(sums, nodes, strict=True):
        if node.counts is None or not node.counts.keys() <= positions.keys():
            raise _DamageError(tr("Node {id} needs 'counts' of the known classes.", id=node.id))
        for label, count in node.counts.items():
            node_sums[positions[label]] = count
    return sums


def _regression_sums(nodes: list[SavedNode], task: Task) -> Floats:
    for node in nodes:
        if node.weight is None or node.mean is None or node.squares is None:
            raise _DamageError(tr("Node {id} needs 'weight', 'mean' and 'squares'.", id=node.id))
        if node.squares > 4 * node.weight * limits.LARGEST_TARGET**2:
            raise _DamageError(tr("The 'squares' of node {id} are too large for its weight.", id=node.id))
    return np.array([(node.weight, node.mean, node.squares) for node in nodes])


def _rate_sums(nodes: list[SavedNode], task: Task) -> Floats:
    for node in nodes:
        if any(getattr(node, name) is None for name in SUM_NAMES) or bool(node.weight) != bool(node.exposure):
            raise _DamageError(tr("Node {id} needs 'weight', 'events', 'deviance' and 'exposure'.", id=node.id))
    return np.array([[getattr(node, name) for name in SUM_NAMES] for node in nodes])


_SUM_READERS = {"classification": _class_sums, "regression": _regression_sums, "poisson": _rate_sums}


def _estimates(nodes: list[SavedNode], task: Task) -> Floats | None:
    if all(node.estimate is None for node in nodes):
        return None
    if any(len(node.estimate or ()) != task.n_outputs for node in nodes):
        raise _DamageError(tr("An estimate is missing or of the wrong length."))
    estimates = np.array([node.estimate for node in nodes])
    if task.n_classes and (estimates.min() < 0 or not np.allclose(estimates.sum(axis=1), 1)):
        raise _DamageError(tr("A node's probabilities are negative or do not sum to 1."))
    return estimates


def _quantiles(nodes: list[SavedNode], task: Task) -> Floats | None:
    if all(node.quantiles is None for node in nodes):
        return None
    if task.n_classes:
        raise _DamageError(tr("Classes have no 'quantiles'."))
    return np.array([node.quantiles or (np.nan,) * 3 for node in nodes])


def _with_decisions(tree: Tree, saved: SavedTree) -> Tree:
    if saved.cutoff is not None and not tree.task.has_event:
        raise _DamageError(tr("A 'cutoff' needs an event, and another class."))
    return replace(tree, cutoff=saved.cutoff, labels={node.id: node.label for node in saved.nodes if node.label})


def _with_weights_noted(tree: Tree, version: int) -> Tree:
    """Version 1 does not say whether the weights were counts. They were not if the root's rows are not whole."""
    counts = tree.row_sums[0] if tree.task.n_classes else tree.rows[:1]
    return tree.with_info(row_weight=1.0, weighted=True) if version == 1 and (counts != counts.round()).any() else tree


class _SplitReader:
    """Turns the file's splits into records, and collects the values that they list."""

    def __init__(self, schema: Schema) -> None:
        self.columns = {column.name: (position, column) for position, column in enumerate(schema.columns)}
        self.codes = [{text_of(level): code for code, level in enumerate(c.levels)} for c in schema.columns]
        self.listed: list[tuple[float, int]] = []

    def _code(self, position: int, level: object) -> int:
        if not isinstance(level, str) or level not in self.codes[position]:
            raise _DamageError(tr("A split names the unknown level {level}.", level=quoted(level)))
        return self.codes[position][level]

    def _threshold(self, threshold: float | str | None, position: int, column: Column) -> float:
        if column.kind == "category":
            return self._code(position, threshold)
        if column.kind == "number":
            if not isinstance(threshold, float):
                raise _DamageError(tr("The threshold {value} is not a number.", value=quoted(threshold)))
            return threshold
        moment = _moment(column.kind, threshold)
        if getattr(moment, "tzinfo", None) is not None:
            raise _DamageError(tr("A threshold has a time zone."))
        return encode_moment(moment, column.kind)

    def _add_bands(self, split: SavedSplit, position: int, column: Column) -> list[float]:
        saved = split.thresholds or [split.level if column.kind == "category" else split.threshold]
        thresholds = [self._threshold(threshold, position, column) for threshold in saved]
        if any(low >= high for low, high in pairwise(thresholds)):
            raise _DamageError(tr("A split's thresholds are not in rising order."))
        if column.levels and thresholds[-1] == len(column.levels) - 1:
            raise _DamageError(tr("A split has no level above its last threshold."))
        self.listed += later_bands(thresholds)
        return thresholds

    def _add_groups(self, split: SavedSplit, position: int) -> None:
        pairs = [(self._code(position, level), branch) for branch, group in enumerate(split.groups) for level in group]
        if len(dict(pairs)) < len(pairs):
            raise _DamageError(tr("A level is in two groups."))
        self.listed += sorted(pairs)

    def record(self, split: SavedSplit, n_children: int | None, chosen_by: ChosenBy = ChosenBy.UNKNOWN) -> Record:
        """One split as a tuple in the order of `SPLIT`'s fields. A rival has no children to match."""
        if split.column not in self.columns or split.test not in _KINDS:
            raise _DamageError(
                tr("There is no test {test} on a column {name}.", test=quoted(split.test), name=quoted(split.column))
            )
        (position, column), kind = self.columns[split.column], _KINDS[split.test]
        if kind != PRESENCE and (kind in (AT_MOST, BELOW)) == (column.kind == "category"):
            raise _DamageError(tr("A test does not suit its column."))
        threshold, branches, rest, first = 0.0, 2, NO_BRANCH, len(self.listed)
        if kind in CUTS:
            threshold, *later = self._add_bands(split, position, column)
            branches += len(later)
        elif kind == ONE_LEVEL:
            threshold = self._code(position, split.level)
        elif kind == EACH_LEVEL:
            branches = len(column.levels)
        elif kind == GROUPS:
            self._add_groups(split, position)
            rest = len(split.groups) if split.rest else NO_BRANCH
            branches = len(split.groups) + split.rest

        missing = NO_BRANCH if isinstance(split.missing, str) else split.missing
        if missing == branches and split.learned:
            branches += 1  # Missing values have a branch of their own.
        if branches < 2 or n_children not in (None, branches):
            raise _DamageError(tr("A split's branches do not match its children."))
        if split.flipped and (branches != 2 or rest != NO_BRANCH or kind == EACH_LEVEL):
            raise _DamageError(tr("A split that cannot be flipped is marked as flipped."))
        if missing >= branches:
            raise _DamageError(tr("Missing values go to no known branch."))
        if kind == PRESENCE and missing != 1 - split.flipped:
            raise _DamageError(tr("A test for presence sends missing values the wrong way."))
        numbers = threshold, split.gain, split.intrinsic_value, split.statistic, split.log_p_value, split.error_df
        routing = position, first, len(self.listed), rest, missing, branches, kind
        return *numbers, split.df, *routing, split.flipped, split.learned, chosen_by

    def padded(self, splits: tuple[SavedSplit, ...], width: int, n_children: int | None) -> list[Record]:
        """Some splits' records, followed by blank ones up to `width`."""
        return [self.record(split, n_children) for split in splits] + [BLANK_SPLIT.item()] * (width - len(splits))


def _chosen_by(node: SavedNode) -> ChosenBy:
    # Version 1 has only `forced`.
    if node.forced:
        return ChosenBy.HAND
    if node.chosen_by not in _REASONS:
        raise _DamageError(tr("'chosen_by' cannot be {value}.", value=quoted(node.chosen_by)))
    return _REASONS[node.chosen_by]


def _splits(nodes: list[SavedNode], schema: Schema) -> tuple[Splits, Indices]:
    """The table of splits, and each node's row in it."""
    ids = tuple(node.id for node in nodes)
    if len(set(ids)) < len(ids):
        raise _DamageError(tr("The nodes need ids of their own."))
    reader = _SplitReader(schema)
    n_surrogates = N_SURROGATES if any(node.surrogates for node in nodes) else 0
    rules: list[list[Record]] = []
    rivals = []
    split_of = np.full(len(nodes), -1, np.intp)
    n_linked = 1
    for position, node in enumerate(nodes):
        n_children = len(node.children)
        # This gives each node one parent that comes before it, so there can be no loop and no stray node.
        if position >= n_linked or node.children != ids[n_linked : n_linked + n_children]:
            raise _DamageError(tr("The nodes are not one tree, listed breadth first."))
        n_linked += n_children
        if node.split is not None:
            split_of[position] = len(rules)
            chosen = reader.record(node.split, n_children, _chosen_by(node))
            rules.append([chosen, *reader.padded(node.surrogates, n_surrogates, n_children)])
            rivals.append(reader.padded(node.rivals, N_RIVALS, None))
        elif n_children:
            raise _DamageError(tr("Node {id} has children but no split.", id=node.id))
    splits = Splits(
        np.array(rules, SPLIT).reshape(-1, 1 + n_surrogates),
        np.array(rivals, SPLIT).reshape(-1, N_RIVALS),
        np.array(reader.listed, float).reshape(-1, 2),
    )
    return splits, split_of


def _tree(document: dict[str, Any]) -> Tree:
    try:
        saved = msgspec.convert(document, SavedTree)
    except (msgspec.ValidationError, UnicodeError, OverflowError) as error:
        raise _DamageError(f"{error}.") from None
    schema, nodes = _schema(saved), saved.nodes
    task = replace(_task(saved, schema.target), directions=_directions(saved, schema))
    splits, split_of = _splits(nodes, schema)
    sums = _SUM_READERS[task.kind](nodes, task)
    ids = np.array([node.id for node in nodes], np.intp)
    info, estimates, quantiles = _info(saved, task), _estimates(nodes, task), _quantiles(nodes, task)
    row_weights = np.array([node.row_weight for node in nodes], float)
    tree = Tree(
        schema,
        task,
        splits,
        split_of,
        sums,
        ids,
        info,
        estimates,
        quantiles,
        row_weights if row_weights.any() else None,
    )
    if tree.depths[-1] > limits.MODEL_DEPTH:
        raise _DamageError(tr("It is more than {limit:,} levels deep.", limit=limits.MODEL_DEPTH))
    own, below = tree.weights[~tree.is_leaf], tree.sum_over_children(tree.weights)[~tree.is_leaf]
    if not (tree.weights[0] > 0 and below.all() and np.allclose(below, own, rtol=1e-6, atol=0)):
        raise _DamageError(tr("A node's weight is not the sum of its children's."))
    for count, factor in zip(sums.max(axis=0).tolist(), saved.class_factors or (), strict=False):
        if factor and math.isinf(count / factor):
            raise _DamageError(tr("The 'class_factors' are too small for the counts."))
    if not keeps_constraints(tree):
        raise _DamageError(tr("The tree does not keep its 'directions'."))
    return _with_decisions(with_default_event(_with_weights_noted(tree, saved.version)), saved)


def parse(text: str | bytes, name: object) -> Tree:
    """Check a model's text and make its tree. Errors call the model by `name`."""
    try:
        # msgspec's own decoder refuses the lone surrogates that a level may hold.
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Error(
            tr(
                "The model {name} is damaged, or is no model: it is not valid JSON ({cause}).",
                name=name,
                cause=str(error),
            )
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Error(tr("{name} is not a penjing model. Make one with `penjing fit -o` or `tree.save`.", name=name))
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise Error(
            tr(
                "The model {name} has the newer format version {version}, and this penjing reads up to {newest}. "
                "Upgrade penjing.",
                name=name,
                version=quoted(version),
                newest=VERSION,
            )
        )
    try:
        return _tree(document)
    except _DamageError as damage:
        raise Error(
            tr("The model {name} is damaged. {fault} Save it again, or fit it again.", name=name, fault=damage.args[0])
        ) from None


def load(path: str | os.PathLike[str]) -> Tree:
    """Read and check a model file."""
    if not isinstance(path, str | os.PathLike):
        raise Error(tr("A model is loaded from a path, not from {value}.", value=quoted(path)))
    try:
        with open(os.path.expanduser(path), "rb") as file:
            if os.fstat(file.fileno()).st_size > limits.MODEL_BYTES:
                raise Error(
                    tr(
                        "{path} is past the limit of {limit:,} bytes for a model. Is it the right file?",
                        path=path,
                        limit=limits.MODEL_BYTES,
                    )
                )
            return parse(file.read(limits.MODEL_BYTES), path)
    except OSError as error:
        raise Error(tr("Cannot read the model {path}: {cause}.", path=path, cause=cause_of(error))) from None
