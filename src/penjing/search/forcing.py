"""Make the split that a person asks for at one node."""

from dataclasses import replace
from typing import Any

import numpy as np

from penjing.errors import Error, quoted, suggestion
from penjing.grow.choosing import ties_at
from penjing.grow.ledger import Ledger
from penjing.grow.memory import MemoryBatch
from penjing.kernels.records import AT_MOST, BELOW, BLANK_SPLIT, GROUPS, UP_TO_LEVEL
from penjing.options import ReadingOptions
from penjing.search.recounting import scores_of
from penjing.tables.encoding import Encoder
from penjing.tables.levels import Matcher
from penjing.tables.raw import plain
from penjing.tree.schema import Column, Schema
from penjing.tree.splits import N_RIVALS, Splits
from penjing.tree.tree import Tree

_ONLY = np.zeros(1, np.intp)


def _split(position: int, kind: int, branches: int = 2, threshold: float = 0, levels: Any = ()) -> Splits:
    rules = np.full((1, 1), BLANK_SPLIT)
    fields = {"column": position, "kind": kind, "branches": branches, "threshold": threshold, "last": len(levels)}
    for name, value in fields.items():
        rules[name] = value
    return Splits(rules, np.full((1, N_RIVALS), BLANK_SPLIT), np.array(levels, np.int32).reshape(-1, 2))


def _code(column: Column, matcher: Matcher, level: Any) -> int:
    try:
        code = matcher.code(plain(level))
    except TypeError:  # No cell could hold it.
        code = None
    if code is None:
        raise Error(f"Column {quoted(column.name)} has no level {quoted(level)}. {suggestion(level, column.levels)}")
    return code


def _is_list(value: Any) -> bool:
    return np.iterable(value) and not isinstance(value, str | bytes)


def _cut(schema: Schema, position: int, threshold: Any, strict: bool) -> Splits:
    column = schema.columns[position]
    if column.ordered:
        return _split(
            position, UP_TO_LEVEL, threshold=_code(column, Matcher(column.levels, schema.ignore_case), threshold)
        )
    if column.kind == "category":
        raise Error(f"Column {quoted(column.name)} is a category, so it has no threshold. Give `groups` of levels.")
    row = {other.name: [threshold if other is column else None] for other in schema.columns}
    # Trees print a decimal point, whatever their table had, and a number that stands for no value is still a place.
    reading = ReadingOptions(decimal=None if "," in str(threshold) else ".")
    try:
        value = Encoder(replace(schema, missing_values=()), [position], reading).values(row)[0, position]
    except Error:
        value = np.nan
    if not np.isfinite(value):
        raise Error(f"The threshold for {quoted(column.name)} must be a finite {column.kind}, not {quoted(threshold)}.")
    return _split(position, BELOW if strict else AT_MOST, threshold=value)


def _grouping(schema: Schema, position: int, groups: Any) -> Splits:
    column = schema.columns[position]
    if column.kind != "category":
        raise Error(f"Column {quoted(column.name)} holds {column.kind}s, so it has no levels. Give a `threshold`.")
    listed = list(groups) if _is_list(groups) else [groups]
    nested = any(map(_is_list, listed))
    lists = [list(group) if _is_list(group) else [group] for group in listed] if nested else [listed]
    if not all(lists):
        raise Error("Each of the `groups` needs at least one level, as in [['red'], ['green', 'blue']].")
    matcher = Matcher(column.levels, schema.ignore_case)
    branch_of: dict[int, int] = {}
    for branch, group in enumerate(lists):
        for level in group:
            if branch_of.setdefault(_code(column, matcher, level), branch) != branch:
                raise Error(f"The level {quoted(level)} is in two `groups`. Put it in one.")
    levels = [(code, branch_of.get(code, len(lists))) for code in range(len(column.levels))]
    return _split(position, GROUPS, len(lists) + (len(branch_of) < len(levels)), levels=levels)


def _with_missing_learned(batch: MemoryBatch, split: Splits) -> Splits:
    """The split with missing values sent where they score best."""
    ways = []
    for branch in range(split.chosen["branches"][0]):
        rules = split.rules.copy()
        rules["missing"], rules["learned"] = branch, True
        ways.append(replace(split, rules=rules))
    return max(ways, key=lambda way: scores_of(batch, 0, way)[0])


def forced_stump(batch: MemoryBatch, position: int, threshold: Any, groups: Any) -> Tree:
    """A tree of one split of a batch's one node: as asked, or else the column's best."""
    source = batch.source
    name, recipe = source.schema.columns[position].name, source.recipe
    if threshold is not None and groups is not None:
        raise Error("`threshold` is for a number and `groups` is for a category. Give one of them.")
    if threshold is None and groups is None:
        candidates = batch.search(ties_at(batch.nodes, recipe))
        if candidates.gain[0, position] < 0:
            raise Error(f"Column {quoted(name)} does not separate the rows at that node. Choose another.")
        split = candidates.splits(_ONLY, np.array([[position] + [-1] * N_RIVALS], np.intp))
    else:
        strict = recipe.manner.strict_cuts
        split = (
            _grouping(source.schema, position, groups)
            if threshold is None
            else _cut(source.schema, position, threshold, strict)
        )
        branching = source.rows.branch(batch.slots, split)
        if np.count_nonzero(branching.known) < 2:
            raise Error(f"That split on {quoted(name)} sends all the node's rows one way. Choose one that parts them.")
        if recipe.missing == "surrogate" and len(branching.known) > 2:
            raise Error("This tree has surrogates, which need two-way splits. Give two `groups`, or one.")
        if recipe.missing == "learned" and branching.unplaced:
            split = _with_missing_learned(batch, split)
    ledger = Ledger(batch.nodes.sums)
    ledger.record(_ONLY, batch.divide(_ONLY, split))
    return ledger.tree(source)[0].noting(forced=frozenset({0}))
