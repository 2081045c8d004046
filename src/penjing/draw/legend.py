"""The words around a picture: its heading, and what its colours and marks mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from penjing.draw import colours
from penjing.draw.cards import Deck, rows
from penjing.draw.lettering import HEADING, LABEL
from penjing.draw.scene import Scene
from penjing.errors import counted
from penjing.explain.layout import measured, shown
from penjing.tree.conditions import Fork
from penjing.tree.tree import Tree

HEADING_ROOM, CLASS_ROOM = 900, 260
MARK = "?"


@dataclass(frozen=True)
class Key:
    """One entry of the legend: some colours or the mark for missing values, and what that means."""

    text: str
    swatches: tuple[str, ...] = ()
    marked: bool = False


def title(tree: Tree) -> str:
    """The target's name, in one line."""
    return HEADING.wrap(shown(tree.schema.target.name), HEADING_ROOM, 1)[0]


def size_of(tree: Tree) -> str:
    """How large the whole tree is."""
    leaves = counted(int(tree.is_leaf.sum()), "leaf", "leaves")
    return f"{leaves} · depth {tree.depths[-1]:,} · {rows(tree.weights[0])} in training"


def subtitle(scene: Scene) -> str:
    """The tree's size, what is hidden, and the answer for the row."""
    tree = scene.deck.tree
    parts = [size_of(tree)]
    if hidden := len(tree) - len(scene.nodes):
        parts.append(f"{hidden:,} of {len(tree):,} nodes hidden")
    if scene.merged:
        parts.append("leaves that agree are merged")
    if scene.row_answer is not None:
        parts.append(f"this row: {LABEL.wrap(scene.row_answer, CLASS_ROOM, 1)[0]}")
    return " · ".join(parts)


def colour_keys(deck: Deck) -> list[Key]:
    """What the colours mean."""
    tree = deck.tree
    if tree.schema.regression:
        low, high = (measured(end, 10 * (deck.span[1] - deck.span[0])) for end in deck.span)
        ramp = tuple(map(colours.on_ramp, np.linspace(0, 1, 7).tolist()))
        band = "the mean ± one standard deviation" if tree.estimates is None else "the smoothed mean ± its RMSE"
        return [Key(f"bars run from {low} to {high}, and show {band}", ramp)]
    keys = [
        Key(LABEL.wrap(shown(level), CLASS_ROOM, 1)[0], (colour,))
        for level, colour in zip(tree.schema.target.levels, deck.class_colours, strict=True)
        if colour != colours.OTHER
    ]
    if others := deck.class_colours.count(colours.OTHER):
        keys.append(Key(counted(others, "rarer class", "rarer classes"), (colours.OTHER,)))
    return keys


def branch_keys(forks: Sequence[Fork]) -> list[Key]:
    """What a branch's width means, and where these splits send missing values."""
    keys = [Key("branch width shows rows")] if forks else []
    first = "follow a surrogate, or else " if any(len(fork.tests) > 1 for fork in forks) else ""
    if marked := any(fork.fallback is not None for fork in forks):
        keys.append(Key(f"missing values {first}go this way", marked=True))
    if any(fork.fallback is None for fork in forks):
        keys.append(Key(f"{'with no mark, ' * marked}missing values {first}are shared among the branches"))
    return keys
