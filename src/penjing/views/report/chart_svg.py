"""Draw a chart of `curves.py` as SVG, so that the report needs neither matplotlib nor a script for it."""

import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element, tostring

import numpy as np

from penjing.arrays import Floats
from penjing.views.curves import Axis, Chart, Series, round_step, tick_text
from penjing.views.picture.colours import INK, LINE, MUTED, TRACK
from penjing.views.picture.svg_elements import add, add_rectangle, add_text
from penjing.views.picture.text_metrics import NOTE, TITLE, TextStyle

MAX_TICK_STEPS, MAX_LABEL_CHARACTERS = 5, 60
POINT_NAME = TextStyle(10)


@dataclass(frozen=True)
class Frame:
    """In pixels: the whole chart, and the edges of the plot inside it."""

    width: int
    height: int
    left: int
    right: int
    top: int
    bottom: int


REPORT_FRAME = Frame(width=350, height=372, left=70, right=330, top=34, bottom=262)


def _ticks(axis: Axis) -> list[float]:
    """Round numbers that are 1, 2 or 5 times a power of ten apart, unless the axis has its own labels."""
    if axis.labels:
        needed = len(axis.labels) * (1 + max(map(len, axis.labels)))
        return list(range(len(axis.labels) - 1, -1, -math.ceil(needed / MAX_LABEL_CHARACTERS)))
    step = round_step((axis.high - axis.low) / MAX_TICK_STEPS)
    return [step * n for n in range(math.ceil(axis.low / step), math.floor(axis.high / step + 1e-9) + 1)]


def _placed(values: Floats | list[float], axis: Axis, start: float, end: float) -> list[float]:
    """Where some values lie along an axis. One beyond its ends, as an interval may be, is drawn at the end."""
    return list(np.interp(values, [axis.low, axis.high], [start, end]).round(1).tolist())


def _add_axes(root: Element, chart: Chart, frame: Frame) -> None:
    x_ticks, y_ticks = _ticks(chart.x), _ticks(chart.y)
    for tick, y in zip(y_ticks, _placed(y_ticks, chart.y, frame.bottom, frame.top), strict=True):
        add_rectangle(root, (frame.left, y - 0.5, frame.right - frame.left, 1), TRACK)
        add_text(root, tick_text(tick, chart.y), frame.left - 6, y - NOTE.line_height / 2, NOTE, MUTED, anchor="end")
    for tick, x in zip(x_ticks, _placed(x_ticks, chart.x, frame.left, frame.right), strict=True):
        add_text(root, tick_text(tick, chart.x), x, frame.bottom + 4, NOTE, MUTED, anchor="middle")
    add_rectangle(root, (frame.left, frame.bottom - 0.5, frame.right - frame.left, 1), LINE)
    add_text(root, chart.x.name, (frame.left + frame.right) / 2, frame.bottom + 24, NOTE, MUTED, anchor="middle")
    add_text(
        add(root, "g", transform="rotate(-90)"),
        chart.y.name,
        -(frame.top + frame.bottom) / 2,
        0,
        NOTE,
        MUTED,
        anchor="middle",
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


def _add_series(parent: Element, series: Series, chart: Chart, frame: Frame) -> None:
    xs, ys = _placed(series.x, chart.x, frame.left, frame.right), _placed(series.y, chart.y, frame.bottom, frame.top)
    if series.intervals is not None:
        lows, highs = (_placed(ends, chart.y, frame.bottom, frame.top) for ends in series.intervals)
        bars = dict.fromkeys(f"M{x},{low}V{high}" for x, low, high in zip(xs, lows, highs, strict=True))
        add(parent, "path", d="".join(bars), stroke=series.colour, stroke_width=1.5, opacity=0.5)
    _add_marks(parent, series, xs, ys)
    for name, x, y in zip(series.names, xs, ys, strict=False):
        add_text(parent, name, x + 5, y - 2, POINT_NAME, MUTED)


def plot_element(chart: Chart, frame: Frame) -> Element:
    """The chart without its legend."""
    root = Element("svg", {"viewBox": f"0 0 {frame.width} {frame.height}", "role": "img"})
    add(root, "title").text = chart.title
    add_text(root, TITLE.truncate(chart.title, frame.width - 20), 0, 0, TITLE, INK)
    _add_axes(root, chart, frame)
    for series in chart.series:
        _add_series(add(root, "g", class_="series"), series, chart, frame)
    return root


def chart_svg(chart: Chart) -> str:
    """The chart with its legend below it, as an element for an HTML page."""
    frame = REPORT_FRAME
    root = plot_element(chart, frame)
    for number, series in enumerate(chart.series):
        top = frame.bottom + 50 + number * (NOTE.line_height + 3)
        swatch = [frame.left + 11.0] if series.style == "points" else [frame.left, frame.left + 22.0]
        _add_marks(root, series, swatch, [top + NOTE.line_height / 2] * len(swatch))
        add_text(root, series.name, frame.left + 30, top, NOTE, INK)
    return tostring(root, encoding="unicode")
