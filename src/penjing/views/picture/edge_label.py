"""The label on a branch: its text and its size, for any output format."""

from dataclasses import dataclass
from functools import cached_property

from penjing.column import Column, Label
from penjing.messages import tr
from penjing.tree.conditions import And, Bound, Interval, NodeRouting, Not, OneOf
from penjing.views.condition_text import FULL, branch_text, commonest_first, level_text, run_text
from penjing.views.format import cell_text
from penjing.views.picture.text_metrics import LABEL

# Sizes are in pixels.
LABEL_PADDING, MARK_WIDTH, MAX_WIDTH, MAX_DETAILED_WIDTH = 6, 19, 184, 260
MAX_LINES, MAX_LEVELS = 3, 12
MAX_LEVELS_OF_A_RUN = 3  # A longer run of an ordered category's levels is named by its ends.


@dataclass(frozen=True)
class EdgeLabel:
    """The lines of a branch's condition, and whether missing values take that branch. The root's label has no lines."""

    lines: tuple[str, ...] = ()
    takes_missing: bool = False

    @property
    def mark_width(self) -> float:
        """The width that is reserved beside the text for the mark for missing values."""
        return MARK_WIDTH if self.takes_missing else 0

    @cached_property
    def size(self) -> tuple[float, float]:
        """The label's width and height."""
        if not self.lines:
            return 0, 0
        width = LABEL.width(*self.lines) + self.mark_width + 2 * LABEL_PADDING
        return width, len(self.lines) * LABEL.line_height + LABEL_PADDING


def _wrap_phrases(phrases: list[str]) -> tuple[str, ...]:
    """Fill lines with whole phrases. A phrase is broken only if it is too long for a line of its own."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and LABEL.width(f"{lines[-1]} {phrase}") <= MAX_WIDTH:
            lines[-1] += f" {phrase}"
        else:
            lines += LABEL.wrap(phrase, MAX_WIDTH, MAX_LINES)
    return tuple(lines)


def _level_lines(column: Column, levels: tuple[Label, ...]) -> tuple[str, ...]:
    """All the levels if they fit. Otherwise the commonest that do, but at least one, and then a count of the rest."""
    if len(levels) > MAX_LEVELS_OF_A_RUN and (run := run_text(column, levels)):
        return LABEL.wrap(run, MAX_WIDTH, MAX_LINES)
    commonest = commonest_first(column, levels)
    lines: tuple[str, ...] = ()
    for n_listed in range(min(len(levels), MAX_LEVELS), 0, -1):
        *others, last = map(level_text, levels if n_listed == len(levels) else commonest[:n_listed])
        phrases = [*(f"{text}," for text in others), last]
        if n_listed < len(levels):
            phrases.append(tr("and {count:,} more", count=len(levels) - n_listed))
        lines = _wrap_phrases(phrases)
        if len(lines) <= MAX_LINES:
            break
    return lines


def _short_condition(routing: NodeRouting, branch: int) -> tuple[str, ...]:
    """A branch's condition without its column, which the parent's box names. A threshold keeps every digit."""
    match routing.tests[0].branches[branch]:
        case Interval(only_value=int(only)):
            return (f"= {only}",)
        case Interval(column, Bound(value, included), None):
            return (f"{'≥' if included else '>'} {cell_text(column.decode(value))}",)
        case Interval(column, None, Bound(value, included)):
            return (f"{'≤' if included else '<'} {cell_text(column.decode(value))}",)
        case Interval(column, Bound(low, low_included), Bound(high, high_included)):
            above = f"{'≥' if low_included else '>'} {cell_text(column.decode(low))},"
            return _wrap_phrases([above, f"{'≤' if high_included else '<'} {cell_text(column.decode(high))}"])
        case OneOf(column, levels):
            return _level_lines(column, levels)
        case And((Not(OneOf(_, (level,))), _)):
            return LABEL.wrap(f"≠ {level_text(level)}", MAX_WIDTH, MAX_LINES)
        # What remains is a branch that only missing values take, and its sibling in a test for presence.
        case None:
            return (tr("missing"),)
        case _:
            return (tr("not missing"),)


def mentions_missing(routing: NodeRouting, *, details: bool = False) -> bool:
    """Whether a picture says where a split sends missing values. It does unless it knows that training had none."""
    return details or routing.tests[0].column.missing_share != 0


def edge_label(routing: NodeRouting, branch: int, *, details: bool = False) -> EdgeLabel:
    """The label of one of a split's branches. With `details` it says everything that the text view does."""
    if details:
        lines = LABEL.wrap(branch_text(routing, branch, details=True, wording=FULL), MAX_DETAILED_WIDTH)
    else:
        lines = _short_condition(routing, branch)
    return EdgeLabel(lines, takes_missing=routing.fallback == branch and mentions_missing(routing, details=details))
