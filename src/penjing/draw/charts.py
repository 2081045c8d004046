"""Draw the charts of `penjing.plot`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from penjing.draw.colours import INK, LINE, MUTED, PALETTE, TRACK
from penjing.draw.lettering import CJK_FONTS, is_wide
from penjing.errors import counted
from penjing.explain.layout import shown
from penjing.tree.loss import Floats, Objective
from penjing.tree.tree import PathStep, Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, GREEN = PALETTE[:3]
MOST_MARKERS, MOST_LEAVES_ON_A_PLAIN_SCALE = 60, 50
GAINS = {"gini": "fall in Gini impurity", "squared_error": "fall in mean squared error"}


def _literally(text: str) -> dict[str, Any]:
    """How to set users' text: with no $ taken for mathematics, and in a font that has its Chinese."""
    from matplotlib import font_manager, rcParams

    installed = font_manager.get_font_names() if any(map(is_wide, text)) else []
    fonts = [*rcParams["font.family"], *(font for font in CJK_FONTS if font in installed)]
    return {"parse_math": False, "usetex": False, "fontfamily": fonts}


def _frame(ax: "Axes | None", title: str, across: str, up: str) -> "Axes":
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("penjing's charts need matplotlib: pip install matplotlib") from error

    ax = ax or pyplot.subplots(figsize=(7.2, 4.2), dpi=120, layout="constrained")[1]
    ax.set_title(title, loc="left", color=INK, fontsize=13, fontweight="bold", pad=12, **_literally(title))
    ax.set_xlabel(across, color=MUTED, **_literally(across))
    ax.set_ylabel(up, color=MUTED)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(LINE)
    ax.tick_params(which="both", length=0, labelcolor=MUTED, pad=6)
    ax.grid(axis="y", color=TRACK)
    ax.set_axisbelow(True)
    return ax


def _curve(ax: "Axes", across: Any, up: Floats, colour: str, label: str) -> None:
    ax.plot(across, up, color=colour, label=label, linewidth=2, marker="o" * (len(up) <= MOST_MARKERS), markersize=4)


def pruning_path(tree: Tree, path: Sequence[PathStep], ax: "Axes | None") -> "Axes":
    """Each step's score against its leaves."""
    # A score is `best + slope * error`.
    if tree.schema.regression:
        measure, best, slope = "R²", 1, -1 / (path[0].training_error or 1)
    else:
        measure, best, slope = ("accuracy", 1, -1) if tree.objective.costs is None else ("cost per row", 0, 1)
    ax = _frame(ax, f"{shown(tree.schema.target.name)}: score by size of tree", "leaves", measure)
    leaves = [step.leaves for step in path]
    _curve(ax, leaves, best + slope * np.array([step.training_error for step in path]), ORANGE, "training")
    if path[0].cv_error is not None:
        errors, margins = np.array([(step.cv_error, step.cv_standard_error) for step in path]).T
        _curve(ax, leaves, best + slope * errors, BLUE, "cross-validated, ± one standard error")
        low, high = best + slope * (errors + margins), best + slope * (errors - margins)
        ax.fill_between(leaves, low, high, color=BLUE, alpha=0.15, linewidth=0)
    own = int(tree.is_leaf.sum())
    ax.axvline(own, color=MUTED, linestyle="--", linewidth=1, label=f"this tree: {counted(own, 'leaf', 'leaves')}")
    if leaves[-1] > MOST_LEAVES_ON_A_PLAIN_SCALE:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.legend(frameon=False, labelcolor=INK)
    return ax


def gain_curve(tree: Tree, node: int, position: int, thresholds: Floats, gains: Floats, ax: "Axes | None") -> "Axes":
    """The gain of each threshold, with the best marked."""
    column = tree.schema.columns[position]
    name, where = shown(column.name), f"node {tree.ids[node]}" if node else "the root"
    measure = GAINS.get(tree.objective.criterion, "information gain (bits)")
    ax = _frame(ax, f"Where to cut {name} at {where}", f"threshold on {name}", measure)
    # matplotlib has an axis for dates, but none for times of day.
    across: Any = [column.decode(value) for value in thresholds] if column.kind.startswith("date") else thresholds
    if column.kind == "time":
        ax.xaxis.set_major_formatter(lambda value, _: str(column.decode(value))[:8])
    _curve(ax, across, gains, BLUE, "each threshold")
    best = int(gains.argmax())
    label = f"best: {shown(column.decode(thresholds[best]))}, gain {gains[best]:.4g}"
    ax.plot([across[best]], [gains[best]], "o", color=ORANGE, markeredgecolor=INK, markersize=9, label=label)
    ax.set_ylim(0, 1.25 * gains[best] or 1)
    ax.legend(frameon=False, labelcolor=INK, ncols=2, loc="upper left")
    return ax


def impurity(ax: "Axes | None") -> "Axes":
    """The impurities of two classes, by the grower's own formulas."""
    ax = _frame(ax, "Impurity of a node with two classes", "share of the first class", "impurity")
    shares = np.linspace(0, 1, 401)
    sums = np.stack([shares, 1 - shares], axis=1)
    _curve(ax, shares, Objective("entropy", 2).weigh(sums)[1], BLUE, "entropy (bits)")
    _curve(ax, shares, Objective("gini", 2).weigh(sums)[1], ORANGE, "Gini")
    _curve(ax, shares, sums.min(axis=1), GREEN, "error rate")
    ax.set(xlim=(0, 1), ylim=(0, 1.05))
    ax.legend(frameon=False, labelcolor=INK, loc="upper right")
    return ax
