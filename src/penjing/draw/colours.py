"""Colours for classes and for numbers. No picture relies on colour alone: a leaf always names its answer."""

import numpy as np

from penjing.tree.tree import Tree

INK, MUTED, LINE, TRACK, WHITE = "#1c2530", "#566270", "#b4bdc7", "#e6eaef", "#ffffff"
# Okabe and Ito's seven, which colour-blind readers can tell apart; then colours from Paul Tol's schemes.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#999933", "#44bb99", "#aa4499", "#117733", "#ee8866"),
    *("#bbcc33", "#663333", "#ffaabb", "#225555", "#99ddff", "#ddcc77"),
)
N_STRONG = 6  # Then comes a pale yellow.
OTHER = "#98a2ad"
# It darkens steadily, so it reads in grey too.
RAMP = ("#f7d070", "#8fca8a", "#35a7a5", "#2468ac", "#2d2a7a")
# White is readable on any colour darker than this, and ink on any that is lighter.
LIGHT = 0.27


def mixed(first: str, second: str, share: float) -> str:
    """The colour that lies `share` of the way from the first to the second."""
    ends = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * share) for start, end in ends).hex()


def ink_on(colour: str) -> str:
    """The colour for text on this one."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > LIGHT else WHITE


def on_ramp(position: float) -> str:
    """The colour of a number that lies at this position, from 0 to 1, in its range."""
    step = min(int(position * (len(RAMP) - 1)), len(RAMP) - 2)
    return mixed(RAMP[step], RAMP[step + 1], position * (len(RAMP) - 1) - step)


def class_colours(tree: Tree) -> list[str]:
    """Each class's colour. Of many classes, the commonest have the first colours, and the rarest share a grey."""
    by_weight = np.argsort(-tree.sums[0], kind="stable").tolist()
    given = dict(zip(sorted(by_weight[:N_STRONG]) + by_weight[N_STRONG:], PALETTE, strict=False))
    return [given.get(k, OTHER) for k in range(tree.objective.n_classes)]
