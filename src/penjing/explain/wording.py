"""Spell conditions in words."""

import re

from penjing.explain.layout import shown
from penjing.tree.conditions import And, Condition, Fork, Interval, IsMissing, Not, OneOf, Or
from penjing.tree.schema import Label

LEVELS_TO_LIST = 12


def _level(level: Label) -> str:
    """A level, in quotes if it could be taken for part of the sentence."""
    text = shown(level)
    unclear = text != text.strip() or not text or re.search(r'[,{}"]| (or|and) |^missing$', text)
    return '"' + text.replace('"', '\\"') + '"' if unclear else text


def _membership(condition: OneOf, negated: bool, most_levels: int | None) -> str:
    name, levels = shown(condition.column.name), condition.levels
    if len(levels) == 1:
        return f"{name} {'!=' if negated else '='} {_level(levels[0])}"
    listed = ", ".join(map(_level, levels[:most_levels]))
    if most_levels and len(levels) > most_levels:
        listed += f" and {len(levels) - most_levels:,} more"
    return f"{name} {'not in' if negated else 'in'} {{{listed}}}"


def spell(condition: Condition, most_levels: int | None = None) -> str:
    """A condition in words. A comparison, `!=` included, is false for a missing value."""
    match condition:
        case Interval(column, low, high):
            name = shown(column.name)
            above = high and f"{'<=' if high.included else '<'} {shown(column.decode(high.value))}"
            if low is None:
                return f"{name} {above}"
            bound = shown(column.decode(low.value))
            return (
                f"{bound} {'<=' if low.included else '<'} {name} {above}"
                if high
                else f"{name} {'>=' if low.included else '>'} {bound}"
            )
        case OneOf():
            return _membership(condition, False, most_levels)
        case IsMissing(column):
            return f"{shown(column.name)} is missing"
        case Not(IsMissing(column)):
            return f"{shown(column.name)} is not missing"
        case And((Not(OneOf() as levels), Not(IsMissing(column)))) if levels.column is column:
            return _membership(levels, True, most_levels)
        case Not(OneOf(column, levels) as part):
            if len(levels) == len(column.levels):
                return f"{shown(column.name)} is missing or unseen"
            return f"{_membership(part, True, most_levels)} or missing"
        case Not(part):
            return f"not ({spell(part, most_levels)})"
        case And(parts):
            return " and ".join(
                f"({text})" if " or " in text else text for text in (spell(p, most_levels) for p in parts)
            )
        case Or(parts):
            return " or ".join(
                f"({spell(p, most_levels)})" if isinstance(p, And) else spell(p, most_levels) for p in parts
            )


def branch_label(fork: Fork, branch: int, details: bool, most_levels: int | None = None) -> str:
    """How a row takes a branch. Missing values are named where training learned their way, or with `details`."""
    test = fork.tests[0]
    if (picks := test.branches[branch]) is None:
        return spell(test.undecided)
    label = spell(picks, most_levels)
    if not details:
        return f"{label} or missing" if fork.learned and fork.fallback == branch else label
    undecided = "missing" if isinstance(test.undecided, IsMissing) else "missing or on no branch"
    if fork.fallback is None:
        return f"{label}; if {undecided}, {fork.shares[branch]:.1%} of the row" if fork.shares[branch] else label
    ways = [spell(picks, most_levels) for other in fork.tests[1:] if (picks := other.branches[branch])]
    if ways:
        return f"{label}; if {undecided}, by {', else '.join(ways)}" + (
            ", else here" if fork.fallback == branch else ""
        )
    return f"{label} or {undecided}" if fork.fallback == branch else label
