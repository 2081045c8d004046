"""Spell conditions in words."""

import re

from penjing.explain.layout import shown
from penjing.tree.conditions import And, Condition, Fork, Interval, IsMissing, Not, OneOf, Or
from penjing.tree.schema import Label

LEVELS_TO_LIST = 12
FORCED = "chosen by hand"

_CHINESE = {
    " and ": " 且 ",
    " or ": " 或 ",
    "in": "属于",
    "not in": "不属于",
    " and {:,} more": " 及另外 {:,} 个",
    "is missing": "缺失",
    "is not missing": "未缺失",
    "is missing or unseen": "缺失或未见过",
    "missing": "缺失",
    "missing or unseen": "缺失或未见过",
    "not": "非",
}


def _word(english: str, lang: str) -> str:
    return _CHINESE[english] if lang == "zh" else english


def level_text(level: Label) -> str:
    """A level, in quotes if it could be taken for part of the sentence."""
    text = shown(level)
    unclear = text != text.strip() or not text or re.search(r'[,{}"]| (or|and|或|且) |^missing$', text)
    return '"' + text.replace('"', '\\"') + '"' if unclear else text


def _membership(condition: OneOf, negated: bool, most_levels: int | None, lang: str) -> str:
    name, levels = shown(condition.column.name), condition.levels
    if len(levels) == 1:
        return f"{name} {'!=' if negated else '='} {level_text(levels[0])}"
    listed = ", ".join(map(level_text, levels[:most_levels]))
    if most_levels and len(levels) > most_levels:
        listed += _word(" and {:,} more", lang).format(len(levels) - most_levels)
    return f"{name} {_word('not in' if negated else 'in', lang)} {{{listed}}}"


def spell(condition: Condition, most_levels: int | None = None, lang: str = "en") -> str:
    """A condition in words. A comparison, `!=` included, is false for a missing value."""
    either = _word(" or ", lang)

    def words(part: Condition) -> str:
        return spell(part, most_levels, lang)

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
            return _membership(condition, False, most_levels, lang)
        case IsMissing(column):
            return f"{shown(column.name)} {_word('is missing', lang)}"
        case Not(IsMissing(column)):
            return f"{shown(column.name)} {_word('is not missing', lang)}"
        case And((Not(OneOf() as levels), Not(IsMissing(column)))) if levels.column is column:
            return _membership(levels, True, most_levels, lang)
        case Not(OneOf(column, levels) as part):
            if len(levels) == len(column.levels):
                return f"{shown(column.name)} {_word('is missing or unseen', lang)}"
            return _membership(part, True, most_levels, lang) + either + _word("missing", lang)
        case Or((Interval() | OneOf() as known, IsMissing(column))) if known.column is column:
            return words(known) + either + _word("missing", lang)
        case Or((OneOf() as known, Not(OneOf(column, levels)))) if known.column is column and levels == column.levels:
            return words(known) + either + _word("missing or unseen", lang)
        case Not(part):
            return f"{_word('not', lang)} ({words(part)})"
        case And(parts):
            return _word(" and ", lang).join(f"({text})" if either in text else text for text in map(words, parts))
        case Or(parts):
            return either.join(f"({words(p)})" if isinstance(p, And) else words(p) for p in parts)


def branch_label(fork: Fork, branch: int, details: bool, most_levels: int | None = None, lang: str = "en") -> str:
    """How a row takes a branch. Missing values are named where training learned their way, or with `details`."""
    test = fork.tests[0]
    if (picks := test.branches[branch]) is None:
        return spell(test.undecided, lang=lang)
    label = spell(picks, most_levels, lang)
    if not details:
        learned = fork.learned and fork.fallback == branch
        return label + _word(" or ", lang) + _word("missing", lang) if learned else label
    undecided = "missing" if isinstance(test.undecided, IsMissing) else "missing or on no branch"
    if fork.fallback is None:
        return f"{label}; if {undecided}, {fork.shares[branch]:.1%} of the row" if fork.shares[branch] else label
    ways = [spell(picks, most_levels) for other in fork.tests[1:] if (picks := other.branches[branch])]
    if ways:
        return f"{label}; if {undecided}, by {', else '.join(ways)}" + (
            ", else here" if fork.fallback == branch else ""
        )
    return f"{label} or {undecided}" if fork.fallback == branch else label
