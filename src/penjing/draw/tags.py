"""What a picture says of a branch."""

from dataclasses import dataclass
from functools import cached_property

from penjing.draw.lettering import LABEL
from penjing.explain.layout import shown
from penjing.explain.wording import branch_label, level_text
from penjing.tree.conditions import And, Bound, Fork, Interval, Not, OneOf
from penjing.tree.schema import Label

# Sizes are in pixels.
TAG_PADDING, MARK_ROOM, TAG_ROOM, DETAILED_TAG_ROOM = 6, 19, 184, 260
MOST_LINES, MOST_LEVELS = 3, 12


@dataclass(frozen=True)
class Tag:
    """A branch's label. It is `marked` if missing values take that branch."""

    lines: tuple[str, ...] = ()
    marked: bool = False

    @cached_property
    def size(self) -> tuple[float, float]:
        """Its width and height; nothing at the root."""
        if not self.lines:
            return 0, 0
        width = LABEL.width(*self.lines) + MARK_ROOM * self.marked + 2 * TAG_PADDING
        return width, len(self.lines) * LABEL.leading + TAG_PADDING


def _packed(phrases: list[str]) -> tuple[str, ...]:
    """Phrases in lines. Only one that is too long for a line is broken."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and LABEL.width(f"{lines[-1]} {phrase}") <= TAG_ROOM:
            lines[-1] += f" {phrase}"
        else:
            lines += LABEL.wrap(phrase, TAG_ROOM, MOST_LINES)
    return tuple(lines)


def _listing(levels: tuple[Label, ...]) -> tuple[str, ...]:
    """As many levels as fit, and a count of the rest."""
    texts = list(map(level_text, levels[:MOST_LEVELS]))
    for listed in range(len(texts), 0, -1):
        rest = [f"and {len(levels) - listed:,} more"] * (listed < len(levels))
        if (
            len(lines := _packed([*(f"{text}," for text in texts[: listed - 1]), texts[listed - 1], *rest]))
            <= MOST_LINES
        ):
            break
    return lines


def _lines(fork: Fork, branch: int) -> tuple[str, ...]:
    """A branch's condition without the column, which the card above it names. A threshold keeps every digit."""
    match fork.tests[0].branches[branch]:
        case Interval(column, Bound(value, included), None):
            return (f"{'≥' if included else '>'} {shown(column.decode(value))}",)
        case Interval(column, None, Bound(value, included)):
            return (f"{'≤' if included else '<'} {shown(column.decode(value))}",)
        case OneOf(_, levels):
            return _listing(levels)
        case And((Not(OneOf(_, (level,))), _)):
            return LABEL.wrap(f"≠ {level_text(level)}", TAG_ROOM, MOST_LINES)
        case picks:  # Any value against none.
            return ("missing" if picks is None else "not missing",)


def tag_of(fork: Fork, branch: int, details: bool = False) -> Tag:
    """A branch's tag. With `details` it says all that the printed tree does."""
    lines = LABEL.wrap(branch_label(fork, branch, True), DETAILED_TAG_ROOM) if details else _lines(fork, branch)
    return Tag(lines, fork.fallback == branch)
