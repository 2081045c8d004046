"""Draw a chart of `curves.py` as SVG, so that the report needs neither matplotlib nor a script for it."""

import math
from xml.etree.ElementTree import Element, tostring

import numpy as np

from penjing.arrays import Floats
from penjing.views.curves import Axis, Chart, Series, tick_text
from penjing.views.picture.colours import INK, LINE, MUTED, TRACK
from penjing.views.picture.svg_elements import add, add_rectangle, add_text
from penjing.views.picture.text_metrics import NOTE, TITLE, TextStyle

# In pixels: the whole chart, and the edges of the plot inside it.
WIDTH, HEIGHT = 350, 372
LEFT, RIGHT, TOP, BOTTOM = 70, 330, 34, 262
MAX_TICK_STEPS = 5
POINT_NAME = TextStyle(10)


def _ticks(axis: Axis) -> list[float]:
    """Round numbers that are 1, 2 or 5 times a power of ten apart."""
    least = (axis.high - axis.low) / MAX_TICK_STEPS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    return [step * n for n in range(math.ceil(axis.low / step), math.floor(axis.high / step + 1e-9) + 1)]


def _placed(values: Floats | list[float], axis: Axis, start: float, end: float) -> list[float]:
    """Where some values lie along an axis. One beyond its ends, as an interval may be, is drawn at the end."""
    return list(np.interp(values, [axis.low, axis.high], [start, end]).round(1).tolist())


def _add_axes(root: Element, chart: Chart) -> None:
    x_ticks, y_ticks = _ticks(chart.x), _ticks(chart.y)
    for tick, y in zip(y_ticks, _placed(y_ticks, chart.y, BOTTOM, TOP), strict=True):
        add_rectangle(root, (LEFT, y - 0.5, RIGHT - LEFT, 1), TRACK)
        add_text(root, tick_text(tick, chart.y), LEFT - 6, y - NOTE.line_height / 2, NOTE, MUTED, anchor="end")
    for tick, x in zip(x_ticks, _placed(x_ticks, chart.x, LEFT, RIGHT), strict=True):
        add_text(root, tick_text(tick, chart.x), x, BOTTOM + 4, NOTE, MUTED, anchor="middle")
    add_rectangle(root, (LEFT, BOTTOM - 0.5, RIGHT - LEFT, 1), LINE)
    add_text(root, chart.x.name, (LEFT + RIGHT) / 2, BOTTOM + 24, NOTE, MUTED, anchor="middle")
    add_text(
        add(root, "g", transform="rotate(-90)"), chart.y.name, -(TOP + BOTTOM) / 2, 0, NOTE, MUTED, anchor="middle"
    )


def _add_marks(parent: Element, series: Series, xs: list[float], ys: list[float]) -> None:
    """A series' line or points. Points that fall on the same spot are drawn once, which keeps the page small."""
    points = dict.fromkeys(zip(xs, ys, strict=True))
    if series.style == "points":
        for x, y in points:
            add(parent, "circle", cx=x, cy=y, r=3.5, fill=series.colour)
        return
    is_reference = series.style == "reference"
    add(
        parent,
        "polyline",
        points=" ".join(f"{x},{y}" for x, y in points),
        fill="none",
        stroke=series.colour,
        stroke_width=1 if is_reference else 2.2,
        stroke_dasharray="4 3" if is_reference else None,
        stroke_linejoin="round",
    )


def _add_series(parent: Element, series: Series, chart: Chart) -> None:
    xs, ys = _placed(series.x, chart.x, LEFT, RIGHT), _placed(series.y, chart.y, BOTTOM, TOP)
    if series.intervals is not None:
        lows, highs = (_placed(ends, chart.y, BOTTOM, TOP) for ends in series.intervals)
        bars = dict.fromkeys(f"M{x},{low}V{high}" for x, low, high in zip(xs, lows, highs, strict=True))
        add(parent, "path", d="".join(bars), stroke=series.colour, stroke_width=1.5, opacity=0.5)
    _add_marks(parent, series, xs, ys)
    for name, x, y in zip(series.names, xs, ys, strict=False):
        add_text(parent, name, x + 5, y - 2, POINT_NAME, MUTED)


def chart_svg(chart: Chart) -> str:
    """The chart as an element for an HTML page."""
    root = Element("svg", {"viewBox": f"0 0 {WIDTH} {HEIGHT}", "role": "img"})
    add(root, "title").text = chart.title
    add_text(root, TITLE.truncate(chart.title, WIDTH - 20), 0, 0, TITLE, INK)
    _add_axes(root, chart)
    for number, series in enumerate(chart.series):
        _add_series(add(root, "g", class_="series"), series, chart)
        top = BOTTOM + 50 + number * (NOTE.line_height + 3)
        swatch = [LEFT + 11.0] if series.style == "points" else [LEFT, LEFT + 22.0]
        _add_marks(root, series, swatch, [top + NOTE.line_height / 2] * len(swatch))
        add_text(root, series.name, LEFT + 30, top, NOTE, INK)
    return tostring(root, encoding="unicode")
