"""What a picture says of a node, whatever it is drawn with."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from penjing.draw import colours
from penjing.draw.lettering import NOTE, TITLE
from penjing.errors import counted
from penjing.explain.layout import amount, measured, shown
from penjing.explain.text import quantity_text
from penjing.explain.wording import FORCED
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree

# Sizes are in pixels.
CARD_PADDING, HEAD_PADDING, BAR_ROOM, LEAST_CARD_WIDTH, TITLE_ROOM = 9, 5, 17, 88, 170
MOST_TITLE_LINES = 3

# The parts of a bar: where each starts and ends, from 0 to 1, and its colour.
Bar = tuple[tuple[float, float, str], ...]


@dataclass(frozen=True)
class Card:
    """A node's box: a title, a bar, and notes. For regression, `dot` is the mean's place on the bar."""

    kind: Literal["split", "forced", "leaf", "folded"]
    title: tuple[str, ...]
    notes: tuple[str, ...]
    colour: str
    bar: Bar = ()
    dot: float | None = None

    @property
    def answers(self) -> bool:
        """Whether its title is an answer, and not a column."""
        return self.kind in ("leaf", "folded")

    @property
    def is_undecided(self) -> bool:
        """Whether it is a split at which no class has half the rows."""
        return not self.answers and self.dot is None and all(end - start < 0.5 for start, end, _ in self.bar)

    @property
    def head(self) -> float:
        """The height of its title's band."""
        return len(self.title) * TITLE.leading + 2 * HEAD_PADDING

    @property
    def notes_top(self) -> float:
        """How far down its notes start."""
        return self.head + (BAR_ROOM if self.bar else HEAD_PADDING) - (0 if self.answers else HEAD_PADDING)

    @cached_property
    def size(self) -> tuple[float, float]:
        """Its width and height."""
        width = max(TITLE.width(*self.title), NOTE.width(*self.notes)) + 2 * CARD_PADDING
        return max(width, LEAST_CARD_WIDTH), self.notes_top + len(self.notes) * NOTE.leading + HEAD_PADDING


def rows(weight: float) -> str:
    """'1 row' or '7.5 rows'."""
    text = amount(round(weight, 0 if weight >= 100 else 1) if weight >= 10 else weight)
    return f"{text} {'row' if text == '1' else 'rows'}"


def percent(share: float) -> str:
    """A share. Only all is 100%, and only none is 0%."""
    text = f"{share:.0%}"
    return ">99%" if text == "100%" and share < 1 - 1e-9 else "<1%" if text == "0%" and share > 0 else text


class Deck:
    """Makes one tree's cards. `details` adds ids and shortens nothing."""

    def __init__(self, tree: Tree, details: bool = False) -> None:
        self.tree, self.details = tree, details

    @cached_property
    def class_colours(self) -> list[str]:
        """Each class's colour."""
        return colours.class_colours(self.tree)

    @cached_property
    def spreads(self) -> Floats:
        """How far each regression node's rows lie from its answer. Unless smoothed, their standard deviation."""
        weights = self.tree.weights
        return np.sqrt(self.tree.risks / np.where(weights > 0, weights, 1))

    @cached_property
    def span(self) -> tuple[float, float]:
        """Round numbers for the ends of a regression bar. A stray row's leaf should not squeeze the others together."""
        solid = self.tree.weights >= self.tree.weights[0] / 200
        means, spreads = self.tree.answers[solid], self.spreads[solid]
        low, high = float((means - spreads).min()), float((means + spreads).max())
        if low == high:
            return low, high
        step = 10.0 ** math.floor(math.log10(high - low)) / 2
        return math.floor(low / step) * step, math.ceil(high / step) * step

    def _position(self, value: float) -> float:
        low, high = self.span
        return min(max(float(value - low) / (high - low), 0), 1) if high > low else 0.5

    def answer(self, answer: float) -> str:
        """A prediction in words."""
        schema = self.tree.schema
        return quantity_text(self.tree, answer) if schema.regression else shown(schema.target.levels[int(answer)])

    def colour(self, node: int) -> str:
        """The colour of a node's answer."""
        answer = self.tree.answers[node]
        return colours.on_ramp(self._position(answer)) if self.tree.schema.regression else self.class_colours[answer]

    def _bar(self, node: int) -> tuple[Bar, float | None]:
        """A node's class shares; for regression, a standard deviation either side of its mean, and the mean."""
        tree = self.tree
        if not tree.weights[node]:
            return (), None
        if tree.schema.regression:
            mean, spread = tree.answers[node], self.spreads[node]
            band = self._position(mean - spread), self._position(mean + spread), self.colour(node)
            return (band,), self._position(mean)
        shares = tree.sums[node] / tree.weights[node]
        ends = shares.cumsum()
        return tuple((ends[k] - shares[k], ends[k], self.class_colours[k]) for k in np.flatnonzero(shares)), None

    def fit(self, node: int) -> str:
        """How well a node's answer fits its rows: the share right, or their spread about it."""
        tree = self.tree
        if tree.schema.regression:
            return f"± {measured(float(f'{self.spreads[node]:.3g}'), 0)}"
        return percent(tree.sums[node, tree.answers[node]] / tree.weights[node])

    def _figures(self, node: int) -> str:
        if not (weight := self.tree.weights[node]):
            return "no rows"
        return f"{self.fit(node)} {'in' if self.tree.schema.regression else 'of'} {rows(weight)}"

    def column(self, node: int) -> int:
        """The position of the column that a node splits on."""
        return int(self.tree.splits.chosen["column"][self.tree.split_of[node]])

    def card(self, node: int, hidden_leaves: int = 0, remark: str | None = None) -> Card:
        """A node's card, folded if it hides some leaves. A remark is one more note."""
        tree = self.tree
        kind: Literal["split", "forced", "leaf", "folded"]
        if tree.is_leaf[node] or hidden_leaves:
            kind, title, notes = "leaf", self.answer(tree.answers[node]), [self._figures(node)]
        else:
            kind, title, notes = "split", shown(tree.schema.columns[self.column(node)].name), [rows(tree.weights[node])]
        if hidden_leaves:
            kind, notes = "folded", [*notes, f"{counted(hidden_leaves, 'leaf', 'leaves')} hidden"]
        elif tree.forced[node]:
            kind, notes = "forced", [*notes, FORCED]
        if remark is not None:
            notes += NOTE.wrap(remark, TITLE_ROOM, 2)
        if self.details:
            notes.append(f"node {tree.ids[node]}")
        lines = TITLE.wrap(title, TITLE_ROOM, None if self.details else MOST_TITLE_LINES)
        return Card(kind, lines, tuple(notes), self.colour(node), *self._bar(node))
