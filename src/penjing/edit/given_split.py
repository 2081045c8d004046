"""Read the thresholds, groups and branch for missing values that a person gives for a split."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from penjing.arrays import Floats
from penjing.column import Column, text_of
from penjing.errors import Error, quoted, suggestion, warn
from penjing.kernels.records import AT_MOST, BELOW, UP_TO_LEVEL
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.options.typed_text import with_lists_split
from penjing.tables.encoder import Encoder
from penjing.tables.levels import Matcher
from penjing.tables.locale import kind_in_plural
from penjing.tables.parsers import parse_numbers
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits

OWN_BRANCH = "own"


def _kind_name(column: Column) -> str:
    return {"date": tr("date"), "datetime": tr("datetime"), "time": tr("time")}.get(column.kind) or tr("number")


def _level_code(column: Column, matcher: Matcher, level: Any) -> int:
    code = matcher.code_of_argument(level)
    if code is None:
        raise Error(
            tr(
                "Column {name} has no level {level}. {hint}",
                name=quoted(column.name),
                level=quoted(level),
                hint=suggestion(level, column.levels),
            )
        )
    return code


def _is_list(value: Any) -> bool:
    return np.iterable(value) and not isinstance(value, str | bytes)


def _could_be_misread(text: str, column: Column, cells: Floats) -> bool:
    """Whether a number's comma may have been meant for thousands, or to list thresholds that lie among the cells."""
    # Trees print tens of thousands in just this form.
    if column.spelling == "," and re.fullmatch(r"-?\d{2,3},\d{3}", text):
        return True
    parts = parse_numbers(re.split("[,，]", text), ".")
    return bool((np.diff(parts) > 0).all() and (cells < parts[0]).any() and (cells > parts[-1]).any())


def encoded_threshold(schema: Schema, position: int, threshold: Any, cells: Floats) -> float:
    """One threshold as the tree keeps it. `cells` has the column's values in the table."""
    column = schema.columns[position]
    if column.ordered:
        return _level_code(column, Matcher(column.levels, ignore_case=schema.ignore_case), threshold)
    row = {other.name: [threshold if other is column else None] for other in schema.columns}
    # Trees print a decimal point whatever their table had, and a number that means "missing" can still be a threshold.
    has_comma = column.kind == "number" and bool(re.search("[,，、]", str(threshold)))
    reading = ReadingOptions(decimal=None if has_comma and column.spelling == "," else ".")
    # A threshold is typed on the tree's own scale, so it is not compared with the signs of the training cells.
    schema = replace(schema, columns=tuple(replace(other, signs=None) for other in schema.columns))
    try:
        value = Encoder(replace(schema, missing_values=()), [position], reading).values(row)[0, position]
    except Error:
        value = np.nan
    if np.isnan(value) and has_comma:
        raise Error(
            tr(
                "A threshold for {name} must be one number, with a point before any decimals, not {value}. "
                "For several, give a list in Python, or repeat --threshold.",
                name=quoted(column.name),
                value=quoted(threshold),
            )
        )
    if not np.isfinite(value):
        raise Error(
            tr(
                "The threshold for {name} must be a finite {kind}, not {value}.",
                name=quoted(column.name),
                kind=_kind_name(column),
                value=quoted(threshold),
            )
        )
    if has_comma and _could_be_misread(str(threshold), column, cells):
        warn(
            tr(
                "The threshold {given} for {name} was read as the one number {value}. "
                "If that is not meant, write it with no comma.",
                name=quoted(column.name),
                given=quoted(threshold),
                value=text_of(float(value)),
            )
        )
    return float(value) + 0.0


def cut_at(schema: Schema, position: int, threshold: Any, cells: Floats, *, strict: bool) -> Splits:
    """The split of a column at one threshold or several. `cells` has the column's values in the table."""
    column = schema.columns[position]
    if not column.has_order:
        raise Error(
            tr(
                "Column {name} is a category, so it has no threshold. Give {option.groups} of levels.",
                name=quoted(column.name),
            )
        )
    given = list(threshold) if _is_list(threshold) else [threshold]
    if not given:
        raise Error(tr("The list in {option.threshold} is empty. Give a threshold, or leave it out for the best one."))
    thresholds = [encoded_threshold(schema, position, one, cells) for one in given]
    for low, high in pairwise(thresholds):
        if low >= high:
            raise Error(
                tr(
                    "The thresholds for {name} are out of order: {second} comes after {first}. "
                    "Give them in rising order, each once.",
                    name=quoted(column.name),
                    first=text_of(column.decode(low)),
                    second=text_of(column.decode(high)),
                )
            )
    if column.levels and thresholds[-1] == len(column.levels) - 1:
        raise Error(
            tr(
                "{level} is the last level of {name}, so no band lies above it. Leave it out of {option.threshold}.",
                name=quoted(column.name),
                level=quoted(column.levels[-1]),
            )
        )
    return Splits.cut(position, UP_TO_LEVEL if column.ordered else BELOW if strict else AT_MOST, thresholds)


def grouped(schema: Schema, position: int, groups: Any, *, branch_for_others: bool) -> Splits:
    """The split of a category into groups of levels. Any levels that those leave out get a last branch, or none."""
    column = schema.columns[position]
    if column.kind != "category":
        raise Error(
            tr(
                "Column {name} holds {values}, so it has no levels. Give a {option.threshold}.",
                name=quoted(column.name),
                values=kind_in_plural(column.kind),
            )
        )
    given = list(groups) if _is_list(groups) else [groups]
    nested = any(map(_is_list, given))
    lists = [list(group) if _is_list(group) else [group] for group in given] if nested else [given]
    if not all(lists):
        raise Error(tr("Each of the {option.groups} needs at least one level, as in [['red'], ['green', 'blue']]."))
    matcher = Matcher(column.levels, ignore_case=schema.ignore_case)
    branch_of: dict[int, int] = {}
    for branch, group in enumerate(lists):
        for level in with_lists_split(group, lambda text: matcher.code(text) is not None):
            if branch_of.setdefault(_level_code(column, matcher, level), branch) != branch:
                raise Error(tr("The level {level} is in two {option.groups}. Put it in one.", level=quoted(level)))
    if branch_for_others:
        branch_of = {code: branch_of.get(code, len(lists)) for code in range(len(column.levels))}
    return Splits.grouping(position, branch_of)


def missing_branch(missing: Any, n_branches: int) -> int:
    """The branch that `missing` names among so many. The one after the last stands for a branch of their own."""
    if isinstance(missing, str) and missing.lower() == OWN_BRANCH:
        return n_branches
    if isinstance(missing, int | np.integer) and not isinstance(missing, bool) and 0 <= missing <= n_branches:
        return int(missing)
    raise Error(
        tr(
            "In a split, {option.missing} is a branch from 0 to {last}, or 'own' to give missing values a branch "
            "of their own. It cannot be {value}.",
            last=n_branches - 1,
            value=quoted(missing),
        )
    )
