"""Colours for classes, rates and numbers. No picture relies on colour alone: each answer and rate is also written."""

from collections.abc import Sequence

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
# The scales for numbers and for an event's rate. Each darkens steadily, so it can still be read in greyscale.
NUMBER_SCALE = ("#f7d070", "#8fca8a", "#35a7a5", "#2468ac", "#2d2a7a")
RATE_SCALE = ("#fdeccb", "#f5a952", "#d55e00", "#7f1d0c")
# Dark text is readable on a background whose relative luminance is above this, and white text on any other.
LIGHT_BACKGROUND = 0.27
# A line whose relative luminance is above this is hard to see on white.
FAINT_LINE = 0.6


def blend(first: str, second: str, share: float) -> str:
    """The colour that lies `share` of the way from the first to the second."""
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * share) for start, end in channels).hex()


def _luminance(colour: str) -> float:
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def text_colour(background: str) -> str:
    """The colour in which text is readable on a background."""
    return INK if _luminance(background) > LIGHT_BACKGROUND else WHITE


def line_colour(colour: str) -> str:
    """A colour for an outline or a branch, darkened if it would be too faint."""
    return blend(colour, INK, 0.6 * max(0, _luminance(colour) - FAINT_LINE))


def on_scale(scale: Sequence[str], position: float) -> str:
    """The colour at a position from 0 to 1 on a scale of two or more colours."""
    n_steps = len(scale) - 1
    step = min(int(position * n_steps), n_steps - 1)
    return blend(scale[step], scale[step + 1], position * n_steps - step)


def class_colours(class_weights: Floats) -> list[str]:
    """Each class's colour. The commonest classes get the strong colours, and those beyond the palette share a grey."""
    by_weight = np.argsort(-class_weights, kind="stable").tolist()
    order = sorted(by_weight[:N_STRONG_COLOURS]) + by_weight[N_STRONG_COLOURS:]
    assigned = dict(zip(order, PALETTE, strict=False))
    return [assigned.get(position, GREY) for position in range(len(class_weights))]
