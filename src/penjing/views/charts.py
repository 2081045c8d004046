"""Draw the charts of `penjing.plot` with matplotlib, which is imported only when one is drawn."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from penjing.arrays import Floats
from penjing.column import Column
from penjing.messages import tr, trn
from penjing.tasks import task_for
from penjing.tree.fit_info import PathStep
from penjing.tree.tree import Tree
from penjing.views.curves import Axis, Chart, Series, tick_text
from penjing.views.format import cell_text, shown
from penjing.views.picture.colours import INK, LINE, MUTED, PALETTE, TRACK
from penjing.views.picture.text_metrics import CJK_FONTS, is_wide
from penjing.views.task_drawing import drawing_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, GREEN = PALETTE[:3]
MAX_MARKERS, MAX_LEAVES_ON_LINEAR_AXIS = 60, 50


def verbatim_text_options(text: str) -> dict[str, Any]:
    """matplotlib's options for users' text: `$` does not start a formula, and Chinese gets a font that has it."""
    from matplotlib import font_manager, rcParams

    installed = font_manager.get_font_names() if any(map(is_wide, text)) else []
    fonts = [*rcParams["font.family"], *(font for font in CJK_FONTS if font in installed)]
    return {"parse_math": False, "usetex": False, "fontfamily": fonts}


def styled_axes(ax: "Axes | None", *, title: str, x_label: str, y_label: str) -> "Axes":
    """Label and style the given axes, or those of a new figure."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(tr("penjing's charts need matplotlib: pip install matplotlib")) from error

    if ax is None:
        _, ax = pyplot.subplots(figsize=(7.2, 4.2), dpi=120, layout="constrained")
    ax.set_title(title, loc="left", color=INK, fontsize=13, fontweight="bold", pad=12, **verbatim_text_options(title))
    ax.set_xlabel(x_label, color=MUTED, **verbatim_text_options(x_label))
    ax.set_ylabel(y_label, color=MUTED, **verbatim_text_options(y_label))
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(LINE)
    ax.tick_params(which="both", length=0, labelcolor=MUTED, pad=6)
    ax.grid(axis="y", color=TRACK)
    ax.set_axisbelow(True)
    return ax


def add_legend(ax: "Axes", handles: Sequence[Any], names: Sequence[str], **place: Any) -> Any:
    """Add a legend whose names are shown as they are, in a font that has them."""
    # The names are set afterwards, because matplotlib would drop one that starts with an underscore.
    legend = ax.legend(handles, [" "] * len(names), frameon=False, labelcolor=INK, **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **verbatim_text_options(name))
    return legend


def _plot_curve(ax: "Axes", x: Any, y: Floats, colour: str, label: str) -> None:
    ax.plot(x, y, color=colour, label=label, linewidth=2, marker="o" if len(y) <= MAX_MARKERS else "", markersize=4)


def pruning_path(tree: Tree, path: Sequence[PathStep], ax: "Axes | None") -> "Axes":
    """Plot the score of each tree on the cost-complexity path against its number of leaves."""
    axis = drawing_for(tree).score_axis(path[0].training_error)
    title = tr("{target}: score by size of tree", target=shown(tree.schema.target.name))
    ax = styled_axes(ax, title=title, x_label=tr("leaves"), y_label=axis.name)
    leaves = [step.leaves for step in path]
    _plot_curve(ax, leaves, axis.scores(np.array([step.training_error for step in path])), ORANGE, tr("training"))
    if path[0].cv_error is not None:
        errors, standard_errors = np.array([(step.cv_error, step.cv_standard_error) for step in path]).T
        _plot_curve(ax, leaves, axis.scores(errors), BLUE, tr("cross-validated, ± one standard error"))
        worse, better = axis.scores(errors + standard_errors), axis.scores(errors - standard_errors)
        ax.fill_between(leaves, worse, better, color=BLUE, alpha=0.15, linewidth=0)
    n_leaves = int(tree.is_leaf.sum())
    label = trn("this tree: {count:,} leaf", "this tree: {count:,} leaves", n_leaves)
    ax.axvline(n_leaves, color=MUTED, linestyle="--", linewidth=1, label=label)
    if leaves[-1] > MAX_LEAVES_ON_LINEAR_AXIS:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    add_legend(ax, *ax.get_legend_handles_labels())
    return ax


def gain_curve(tree: Tree, node: int, position: int, thresholds: Floats, gains: Floats, ax: "Axes | None") -> "Axes":
    """Plot the gain of each threshold on the column at `position`, and mark the best."""
    column = tree.schema.columns[position]
    name = shown(column.name)
    if node == 0:
        title = tr("Where to cut {column} at the root", column=name)
    else:
        title = tr("Where to cut {column} at node {id}", column=name, id=tree.ids[node])
    x_label = tr("threshold on {column}", column=name)
    ax = styled_axes(ax, title=title, x_label=x_label, y_label=drawing_for(tree).gain_axis_name())
    # matplotlib has an axis for dates, but none for times of day.
    x: Any = [column.decode(value) for value in thresholds] if column.kind in ("date", "datetime") else thresholds
    if column.kind == "time":
        ax.xaxis.set_major_formatter(lambda value, _: f"{column.decode(value):%H:%M:%S}")
    _plot_curve(ax, x, gains, BLUE, tr("each threshold"))
    best = int(gains.argmax())
    label = tr(
        "best: {threshold}, gain {gain:.4g}", threshold=cell_text(column.decode(thresholds[best])), gain=gains[best]
    )
    ax.plot([x[best]], [gains[best]], "o", color=ORANGE, markeredgecolor=INK, markersize=9, label=label)
    ax.set_ylim(0, 1.25 * gains[best] or 1)
    add_legend(ax, *ax.get_legend_handles_labels(), ncols=2, loc="upper left")
    return ax


def _plot_series(ax: "Axes", series: Series) -> None:
    if series.style == "reference":
        ax.plot(series.x, series.y, color=series.colour, label=series.name, linewidth=1, linestyle="--")
    elif series.style == "line":
        _plot_curve(ax, series.x, series.y, series.colour, series.name)
    else:
        ax.plot(series.x, series.y, "o", color=series.colour, label=series.name, markersize=5)
    if series.intervals is not None:
        ax.vlines(series.x, *series.intervals, color=series.colour, alpha=0.5, linewidth=1.5)
    for name, x, y in zip(series.names, series.x, series.y, strict=False):
        style = {"color": MUTED, "fontsize": 8, **verbatim_text_options(name)}
        ax.annotate(name, (x, y), xytext=(5, -3), textcoords="offset points", **style)


def _tick_label(axis: Axis, value: float, _position: int) -> str:
    return tick_text(float(value), axis)


def draw(chart: Chart, ax: "Axes | None") -> "Axes":
    """Plot one of the charts of `curves.py`."""
    ax = styled_axes(ax, title=chart.title, x_label=chart.x.name, y_label=chart.y.name)
    for series in chart.series:
        _plot_series(ax, series)
    for axis, ticks, set_ends in ((chart.x, ax.xaxis, ax.set_xlim), (chart.y, ax.yaxis, ax.set_ylim)):
        # The margin keeps a line along the edge from being cut in half.
        margin = 0.01 * (axis.high - axis.low)
        set_ends(axis.low - margin, axis.high + margin)
        ticks.set_major_formatter(partial(_tick_label, axis))
    add_legend(ax, *ax.get_legend_handles_labels())
    return ax


def impurity(ax: "Axes | None") -> "Axes":
    """Plot each impurity measure for two classes, computed by the same kernel that grows trees."""
    ax = styled_axes(
        ax,
        title=tr("Impurity of a node with two classes"),
        x_label=tr("share of the first class"),
        y_label=tr("impurity"),
    )
    shares = np.linspace(0, 1, 401)
    target = Column("", "category", (0, 1))
    sums = np.stack([shares, 1 - shares], axis=1)
    _plot_curve(ax, shares, task_for(target, "entropy").weight_and_impurity(sums)[1], BLUE, tr("entropy (bits)"))
    _plot_curve(ax, shares, task_for(target, "gini").weight_and_impurity(sums)[1], ORANGE, tr("Gini"))
    _plot_curve(ax, shares, sums.min(axis=1), GREEN, tr("error rate"))
    ax.set(xlim=(0, 1), ylim=(0, 1.05))
    add_legend(ax, *ax.get_legend_handles_labels(), loc="upper right")
    return ax
