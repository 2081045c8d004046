"""Colours for classes and for numbers. No picture relies on colour alone: a leaf always names its prediction."""

import numpy as np

from penjing.arrays import Floats

INK, MUTED, LINE, TRACK, WHITE = "#1c2530", "#566270", "#b4bdc7", "#e6eaef", "#ffffff"
# The first seven are Okabe and Ito's, which colour-blind readers can tell apart. The rest are from Paul Tol's schemes.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#999933", "#44bb99", "#aa4499", "#117733", "#ee8866"),
    *("#bbcc33", "#663333", "#ffaabb", "#225555", "#99ddff", "#ddcc77"),
)
N_STRONG_COLOURS = 6  # The seventh colour is a pale yellow.
GREY = "#98a2ad"
# The colour map for numbers. It darkens steadily, so it can still be read in greyscale.
COLOUR_MAP = ("#f7d070", "#8fca8a", "#35a7a5", "#2468ac", "#2d2a7a")
# Dark text is readable on a background whose relative luminance is above this, and white text on any other.
LIGHT_BACKGROUND = 0.27


def blend(first: str, second: str, share: float) -> str:
    """The colour that lies `share` of the way from the first to the second."""
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * share) for start, end in channels).hex()


def text_colour(background: str) -> str:
    """The colour in which text is readable on a background."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(background[1:]))
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return INK if luminance > LIGHT_BACKGROUND else WHITE


def number_colour(position: float) -> str:
    """The colour at a position on the colour map, from 0 to 1."""
    n_steps = len(COLOUR_MAP) - 1
    step = min(int(position * n_steps), n_steps - 1)
    return blend(COLOUR_MAP[step], COLOUR_MAP[step + 1], position * n_steps - step)


def class_colours(class_weights: Floats) -> list[str]:
    """Each class's colour. The commonest classes get the strong colours, and those beyond the palette share a grey."""
    by_weight = np.argsort(-class_weights, kind="stable").tolist()
    order = sorted(by_weight[:N_STRONG_COLOURS]) + by_weight[N_STRONG_COLOURS:]
    assigned = dict(zip(order, PALETTE, strict=False))
    return [assigned.get(position, GREY) for position in range(len(class_weights))]
