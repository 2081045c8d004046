"""The split editor's form: fill it in from a split, and turn it into the arguments of `DecisionTree.split`."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import Column, text_of
from penjing.edit.given_split import OWN_BRANCH, encoded_threshold
from penjing.errors import Error, quoted
from penjing.kernels.records import PRESENCE
from penjing.messages import tr
from penjing.tree.conditions import OneOf, test_of
from penjing.tree.schema import Schema
from penjing.tree.splits import thresholds_of
from penjing.workbench.start import plain_value
from penjing.workbench.work import Step

MAX_LEVELS_LISTED = 200
# In a group, this stands for all the levels at the node that are too rare to be listed.
RARER_LEVELS = -1
MissingBranch = int | Literal["own"] | None


@dataclass(frozen=True)
class SplitForm:
    """A split as the editor has it: a column's position, and either its cuts as typed or groups of level codes."""

    column: int
    cuts: list[str] = field(default_factory=list)
    groups: list[list[int]] = field(default_factory=list)
    missing: MissingBranch = None
    keep_subtrees: bool = False


def column_at(schema: Schema, position: int) -> Column:
    """The feature at a position that the page gave."""
    if not 0 <= position < len(schema.columns):
        raise Error(tr("The table has no column {position}.", position=position))
    return schema.columns[position]


def values_at(step: Step, node: int, position: int) -> Floats:
    """One column of the rows that reach a node."""
    return step.session.table.rows.values[:, position][step.session.row_numbers(node)]


def levels_by_size(values: Floats) -> tuple[Indices, Indices]:
    """The codes that a category's values have, commonest first: those that the editor lists, and the rarer ones."""
    counts = np.bincount(values[values >= 0].astype(np.intp))
    codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return codes[:MAX_LEVELS_LISTED], codes[MAX_LEVELS_LISTED:]


def cut_text(column: Column, threshold: float) -> str:
    """A threshold as the editor shows it, in a form that can be typed back."""
    return text_of(column.decode(threshold))


def _branch_of_levels(column: Column, branches: Any) -> dict[int, int]:
    """The branch of each code, for the conditions of a split on a category."""
    codes = {level: code for code, level in enumerate(column.levels)}
    listed = {
        codes[level]: branch
        for branch, picks in enumerate(branches)
        if isinstance(picks, OneOf)
        for level in picks.levels
    }
    # A branch that is not a list takes every other level.
    rest = [branch for branch, picks in enumerate(branches) if picks and not isinstance(picks, OneOf)]
    return dict.fromkeys(codes.values(), rest[0]) | listed if rest else listed


def form_of(schema: Schema, split: Any, listed: Floats, values: Floats) -> SplitForm:
    """The form for a split record, given its column's values at the node."""
    position, test = int(split["column"]), test_of(schema, split, listed)
    column, missing_branch = test.column, int(split["missing"])
    is_set = bool(split["learned"]) and bool(np.isnan(values).any())
    has_own = is_set and test.branches[missing_branch] is None
    missing: MissingBranch
    if not column.levels:
        cuts = thresholds_of(split, listed)
        band = len(cuts) - missing_branch if split["flipped"] else missing_branch
        missing = "own" if has_own else band if is_set else None
        return SplitForm(position, [cut_text(column, cut) for cut in cuts], missing=missing)

    branch_of, (common, rarer) = _branch_of_levels(column, test.branches), levels_by_size(values)
    if column.ordered:
        codes = sorted({*common.tolist(), *rarer.tolist()})
        ends = [low for low, high in pairwise(codes) if branch_of.get(low) != branch_of.get(high)]
        bands = [branch_of.get(code) for code in (*ends, *codes[-1:])]
        missing = "own" if has_own else bands.index(missing_branch) if is_set and missing_branch in bands else None
        return SplitForm(position, [cut_text(column, end) for end in ends], missing=missing)
    groups: dict[int, list[int]] = {}
    for code in common.tolist():
        groups.setdefault(branch_of.get(code, 0), []).append(code)
    if len(rarer):
        usual = int(np.bincount([branch_of.get(code, 0) for code in rarer.tolist()]).argmax())
        groups.setdefault(usual, []).append(RARER_LEVELS)
    order = sorted(groups)
    missing = "own" if has_own else order.index(missing_branch) if is_set and missing_branch in groups else None
    return SplitForm(position, groups=[groups[branch] for branch in order], missing=missing)


def thresholds_in(step: Step, form: SplitForm) -> list[float]:
    """The form's cuts as the tree keeps them, in rising order and each once."""
    schema, cells = step.tree.schema, step.session.table.rows.values[:, form.column]
    thresholds, column = set(), schema.columns[form.column]
    for text in form.cuts:
        try:
            thresholds.add(encoded_threshold(schema, form.column, text.strip(), cells))
        except Error:
            if column.levels or not np.isfinite(cells).any():
                raise
            example = cut_text(column, cells[np.isfinite(cells).argmax()])
            raise Error(
                tr(
                    "The cut {text} cannot be read. Type one value, such as {example}.",
                    text=quoted(text),
                    example=example,
                )
            ) from None
    return sorted(thresholds)


def _parts_only_missing(step: Step, node: int, position: int) -> bool:
    """Whether a column's best split is into the rows that have a value and those that have none."""
    splits = (candidate.split for candidate in step.candidates(node).candidates)
    return any(split["column"] == position and split["kind"] == PRESENCE for split in splits)


def split_arguments(step: Step, node: int, form: SplitForm) -> dict[str, Any]:
    """The arguments of `split`, after the node and the table, that make a form's split."""
    column = column_at(step.tree.schema, form.column)
    arguments: dict[str, Any] = {"column": column.name}
    if column.has_order and form.cuts:
        arguments["threshold"] = [plain_value(column.decode(cut)) for cut in thresholds_in(step, form)]
    elif column.has_order:
        if form.missing == OWN_BRANCH and _parts_only_missing(step, node, form.column):
            return arguments
        raise Error(tr("Add a cut to split on this column."))
    else:
        common, rarer = levels_by_size(values_at(step, node, form.column))
        members = {code: [code] for code in common.tolist()} | {RARER_LEVELS: rarer.tolist()}
        groups = [sorted(code for listed in group for code in members.get(listed, ())) for group in form.groups]
        if len(groups) + (form.missing == OWN_BRANCH) < 2:
            raise Error(tr("Put the levels in at least two groups."))
        arguments["groups"] = [[plain_value(column.levels[code]) for code in group] for group in groups]
        if sum(map(len, groups)) < len(column.levels):
            arguments["others"] = "unseen"
    if form.missing is not None:
        arguments["missing"] = form.missing
    return arguments | ({"keep_subtrees": True} if form.keep_subtrees else {})
