"""Write conditions in words: a branch, a split, or the whole rule that leads to a node."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from penjing.analysis.rules import NodeRule, node_rule
from penjing.column import Column, Label
from penjing.kernels.records import EACH_LEVEL, NO_BRANCH
from penjing.messages import tr, trc
from penjing.tree.conditions import And, Condition, Interval, IsMissing, NodeRouting, Not, OneOf, Or
from penjing.tree.tree import Tree
from penjing.views.format import cell_text, percent, range_text, shown


class Wording(NamedTuple):
    """The most levels that a list may have, and whether large thresholds have thousands separators."""

    max_levels: int | None
    separators: bool


# Views write the first two. The conditions that programs read are plain, so that they can be parsed. So are those of
# the worked steps, whose text and values are the same.
SHORT, FULL, PLAIN = Wording(12, separators=True), Wording(None, separators=True), Wording(None, separators=False)
SHORT_PLAIN = SHORT._replace(separators=False)

# A level is quoted if it holds punctuation or words that conditions use, in any of the languages.
_AMBIGUOUS_LEVEL = re.compile(r'[,，{}"]| (or|and|或|且) |^(missing|缺失)$')


def level_text(level: Label) -> str:
    """A level, in quotes if it could be mistaken for part of the sentence."""
    text = shown(level)
    if not text or text != text.strip() or _AMBIGUOUS_LEVEL.search(text):
        return '"' + text.replace('"', '\\"') + '"'
    return text


def commonest_first(column: Column, levels: Iterable[Label]) -> list[Label]:
    """Some levels in the order in which a shortened list gives them."""
    return sorted(levels, key=lambda level: -column.rows_by_level.get(level, 0))


def run_text(column: Column, levels: Sequence[Label]) -> str | None:
    """'B1 to E5', if these are all the levels of an ordered category from one to another.

    A run that reaches an end is left open there, since an earlier split may have taken the levels at that end.
    """
    first = column.levels.index(levels[0])
    is_run = column.ordered and column.levels[first : first + len(levels)] == tuple(levels)
    if not is_run:
        return None
    low, high = level_text(levels[0]), level_text(levels[-1])
    if first == 0:
        return tr("up to {level}", level=high)
    return tr("{level} and above", level=low) if levels[-1] == column.levels[-1] else range_text(low, high)


def _interval_text(interval: Interval, wording: Wording) -> str:
    column, low, high = interval.column, interval.low, interval.high
    text, write = shown(column.name), cell_text if wording.separators else shown
    if interval.only_value is not None:
        return f"{text} = {interval.only_value}"
    if high is not None:
        text = f"{text} {'<=' if high.included else '<'} {write(column.decode(high.value))}"
    if low is None:
        return text
    if high is None:
        return f"{text} {'>=' if low.included else '>'} {write(column.decode(low.value))}"
    return f"{write(column.decode(low.value))} {'<=' if low.included else '<'} {text}"


def _membership_text(condition: OneOf, wording: Wording, *, negated: bool) -> str:
    name, levels = shown(condition.column.name), condition.levels
    if len(levels) == 1:
        return f"{name} {'!=' if negated else '='} {level_text(levels[0])}"
    if wording.max_levels and len(levels) > wording.max_levels:
        first = ", ".join(map(level_text, commonest_first(condition.column, levels)[: wording.max_levels]))
        shortened = tr("{levels} and {count:,} more", levels=first, count=len(levels) - wording.max_levels)
        listed = run_text(condition.column, levels) or shortened
    else:
        listed = ", ".join(map(level_text, levels))
    in_braces = f"{{{listed}}}"
    if negated:
        return tr("{column} not in {levels}", column=name, levels=in_braces)
    return tr("{column} in {levels}", column=name, levels=in_braces)


def _or_missing(condition: str) -> str:
    return tr("{condition} or missing", condition=condition)


def _words(condition: Condition, wording: Wording) -> str:
    match condition:
        case Interval():
            return _interval_text(condition, wording)
        case OneOf():
            return _membership_text(condition, wording, negated=False)
        case IsMissing(column):
            return tr("{column} is missing", column=shown(column.name))
        case Not(IsMissing(column)):
            return tr("{column} is not missing", column=shown(column.name))
        case And((Not(OneOf() as excluded), Not(IsMissing(column)))) if excluded.column is column:
            return _membership_text(excluded, wording, negated=True)
        case Not(OneOf(column, levels) as excluded):
            if len(levels) == len(column.levels):
                return tr("{column} is missing or unseen", column=shown(column.name))
            return _or_missing(_membership_text(excluded, wording, negated=True))
        case Or((Interval() | OneOf() as known, IsMissing(column))) if known.column is column:
            return _or_missing(_words(known, wording))
        case Or((OneOf() as known, Not(OneOf(column, levels)))) if known.column is column and levels == column.levels:
            return tr("{condition} or missing or unseen", condition=_words(known, wording))
        case Not(part):
            return tr("not ({condition})", condition=_words(part, wording))
        case And(parts):
            return trc("between conditions", " and ").join(_conjunct(part, wording) for part in parts)
        case Or(parts):
            return trc("between conditions", " or ").join(
                f"({_words(part, wording)})" if isinstance(part, And) else _words(part, wording) for part in parts
            )


def _conjunct(condition: Condition, wording: Wording) -> str:
    """One part of an "and". It has brackets if it has alternatives, or if a user's name or level reads as if it had."""
    text = _words(condition, wording)
    match condition:
        case Or() | Not(OneOf()):
            return f"({text})"
        case _:
            return f"({text})" if trc("between conditions", " or ") in text else text


def condition_text(condition: Condition | None, wording: Wording = SHORT) -> str:
    """A condition in words. None stands for all rows.

    As written, every comparison is false for a missing value, and that includes `!=`.
    """
    return str(tr("all rows") if condition is None else _words(condition, wording))


def node_rule_text(rule: NodeRule, wording: Wording = SHORT) -> str:
    """A rule in words, with long lists of levels cut short."""
    return condition_text(rule.condition(), wording)


def rule_text(tree: Tree, node: int, wording: Wording = SHORT) -> str:
    """The rule that leads to the node at this position."""
    return node_rule_text(node_rule(tree, node), wording)


def _with_missing_values(routing: NodeRouting, branch: int, label: str, wording: Wording) -> str:
    """Add to a branch's label what happens to the rows for which the split picks no branch."""
    only_missing, is_fallback = isinstance(routing.tests[0].undecided, IsMissing), routing.fallback == branch
    if routing.fallback is None:
        if not routing.shares[branch]:
            return label
        share = percent(routing.shares[branch])
        if only_missing:
            return tr("{condition}; if missing, {share} of the row", condition=label, share=share)
        return tr("{condition}; if missing or on no branch, {share} of the row", condition=label, share=share)

    surrogates = [_words(picks, wording) for test in routing.tests[1:] if (picks := test.branches[branch])]
    if surrogates:
        parts = {"condition": label, "surrogates": trc("between surrogates", ", else ").join(surrogates)}
        if only_missing and is_fallback:
            return tr("{condition}; if missing, by {surrogates}, else here", **parts)
        if only_missing:
            return tr("{condition}; if missing, by {surrogates}", **parts)
        if is_fallback:
            return tr("{condition}; if missing or on no branch, by {surrogates}, else here", **parts)
        return tr("{condition}; if missing or on no branch, by {surrogates}", **parts)

    if not is_fallback:
        return label
    return _or_missing(label) if only_missing else tr("{condition} or missing or on no branch", condition=label)


def branch_text(routing: NodeRouting, branch: int, *, details: bool = False, wording: Wording = SHORT) -> str:
    """How a row takes a branch. Missing values are mentioned where a branch was chosen for them, or with `details`."""
    test = routing.tests[0]
    if (picks := test.branches[branch]) is None:
        return condition_text(test.undecided if details else IsMissing(test.column), wording)
    label = _words(picks, wording)
    if details:
        label = _with_missing_values(routing, branch, label, wording)
    elif routing.learned and routing.fallback == branch:
        label = _or_missing(label)
    return str(label)


def split_text(split: Any, routing: NodeRouting, wording: Wording = SHORT) -> str:
    """A split record in a few words.

    A binary split is named by the branch that it learned for missing values, or else by its first. A multiway split is
    named by its column, and by its thresholds or its number of groups.
    """
    test = routing.tests[0]
    name, picks = shown(test.column.name), [picks for picks in test.branches if picks]
    if split["kind"] != EACH_LEVEL and split["branches"] == 2:
        branch = routing.fallback if routing.learned and routing.fallback is not None else 0
        return branch_text(routing, branch, wording=wording)
    if ends := [band.high.value for band in picks if isinstance(band, Interval) and band.high]:
        write = cell_text if wording.separators else shown
        thresholds = trc("between thresholds", "; ").join(write(test.column.decode(end)) for end in ends)
        text = tr("{column}, cut at {thresholds}", column=name, thresholds=thresholds)
    elif any(isinstance(group, OneOf) and len(group.levels) > 1 for group in picks) and split["rest"] == NO_BRANCH:
        text = tr("{column}, in {count:,} groups", column=name, count=len(picks))
    else:
        text = tr("{column}, by level", column=name)
    return str(text if len(picks) == len(test.branches) else tr("{split}, and missing", split=text))
