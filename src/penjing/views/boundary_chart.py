"""Draw a tree's regions over two columns, the boundary between its predictions, and some rows on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from penjing.analysis.rectangles import Rectangles, boundary_of, rectangles_of
from penjing.arrays import Floats, Indices
from penjing.column import Column
from penjing.messages import tr, trn
from penjing.tables.examples import Examples, Rows
from penjing.tree.tree import Tree
from penjing.views.charts import add_legend, styled_axes, verbatim_text_options
from penjing.views.format import cell_text, shown
from penjing.views.picture.colours import GREY, INK, LINE, MUTED, WHITE, blend, on_scale
from penjing.views.picture.text_metrics import LABEL
from penjing.views.task_drawing import MAX_CLASS_NAME_WIDTH, ColourScale, TaskDrawing, drawing_for
from penjing.views.tree_notes import cutoff_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More rows than this would hide the regions and each other, so a sample is drawn.
MAX_ROWS = 2000
# More rows than this would hide the boundary, so it is drawn over them.
MAX_ROWS_OVER_BOUNDARY = 500
# With more regions than this, they are not named or outlined. With more than the second, a vector file gets an image.
MAX_NAMED_REGIONS, MAX_VECTOR_REGIONS = 30, 5000
MAX_CLASSES_IN_A_COLUMN, MAX_CLASSES_ABOVE_BAR = 12, 4
REGION_OPACITY = 0.5
MAX_NOTE_WIDTH = 560  # In pixels.
# These are shares of the plotted range. The outer regions reach far beyond it, for a user who widens the axes.
MARGIN, REACH = 0.06, 20
# matplotlib can label only the years 1 to 9999. These are in days since 1970.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896
# A marker for each colour of the palette. A tuple is a star, by its points and its angle.
MARKERS: tuple[Any, ...] = (
    *"os^DvPX*<>phd",
    *((4, 1, 0), (6, 1, 0), (3, 1, 0), (4, 1, 45), (8, 1, 0), (3, 1, 180), (5, 1, 180)),
)


@dataclass(frozen=True, eq=False)
class _Points:
    """The rows that are drawn, with their targets if they have any, and sentences on those that are not."""

    xy: Floats
    targets: Any
    notes: list[str]


def _points(rows: Rows, positions: Sequence[int]) -> _Points:
    xy = rows.values[:, positions]
    drawn = np.flatnonzero(np.isfinite(xy).all(axis=1))
    examples = rows if isinstance(rows, Examples) else None
    n_rows = len(rows) if examples is None or examples.kept is None else len(examples.kept)
    n_infinite, notes = int((~np.isnan(xy).any(axis=1)).sum()) - len(drawn), []
    if n_missing := n_rows - len(drawn) - n_infinite:
        notes.append(
            trn(
                "{count:,} row with a missing value is not drawn.",
                "{count:,} rows with a missing value are not drawn.",
                n_missing,
            )
        )
    if n_infinite:
        notes.append(
            trn(
                "{count:,} row with an infinite value is not drawn.",
                "{count:,} rows with an infinite value are not drawn.",
                n_infinite,
            )
        )
    if len(drawn) > MAX_ROWS:
        notes.append(tr("A random {drawn:,} of {count:,} rows are drawn.", drawn=MAX_ROWS, count=len(drawn)))
        drawn = np.random.default_rng(0).choice(drawn, MAX_ROWS, replace=False)
    return _Points(xy[drawn], None if examples is None else examples.targets[drawn], list(notes))


def _limits(coordinates: Floats) -> tuple[float, float]:
    """The ends of an axis that shows all the finite ones of some coordinates."""
    finite = coordinates[np.isfinite(coordinates)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    margin = MARGIN * (high - low or abs(high) or 1)
    return low - margin, high + margin


def _set_axis(axis: Any, column: Column) -> None:
    """Write an axis's ticks as its column's values. Dates and times are plotted in days, as matplotlib expects."""
    import matplotlib.dates

    dates: Any = matplotlib.dates  # It has no type annotations.
    if column.kind == "number":
        axis.set_major_formatter(lambda value, _: cell_text(float(f"{value:z.12g}")))
        return
    axis.set_major_locator(locator := dates.AutoDateLocator())
    is_time = column.kind == "time"
    axis.set_major_formatter(dates.DateFormatter("%H:%M:%S") if is_time else dates.ConciseDateFormatter(locator))


def _draw_regions(ax: "Axes", drawing: TaskDrawing, regions: Rectangles, reach: Floats, n_drawn: int) -> None:
    """Fill the regions and draw the boundary. `reach` has the low and the high end of x and of y to clip them to."""
    from matplotlib.collections import LineCollection, PolyCollection

    n_regions = len(regions.leaves)
    corners = np.stack([regions.bounds[:, 0, [0, 1, 1, 0]], regions.bounds[:, 1, [0, 0, 1, 1]]], axis=2)
    areas = PolyCollection(
        corners.clip(*reach.T),  # type: ignore[arg-type]
        facecolors=[drawing.colour(leaf) for leaf in regions.leaves.tolist()],
        edgecolors=WHITE if n_regions <= MAX_NAMED_REGIONS else "none",
        alpha=REGION_OPACITY,
        antialiaseds=n_regions <= MAX_NAMED_REGIONS,
        zorder=0,
    )
    # The line is thinner where there is so much of it that it would cover the regions.
    width = float(np.clip(12 / np.sqrt(n_regions), 0.1, 2.5))
    segments: Any = boundary_of(drawing.tree, regions).clip(*reach.T)
    is_on_top = n_drawn > MAX_ROWS_OVER_BOUNDARY and n_regions <= MAX_NAMED_REGIONS
    line = LineCollection(segments, colors=INK, linewidths=width, capstyle="projecting", zorder=3 if is_on_top else 1)
    for collection in (areas, line):
        collection.set_rasterized(n_regions > MAX_VECTOR_REGIONS)
        ax.add_collection(collection, autolim=False)


def _name_regions(ax: "Axes", drawing: TaskDrawing, regions: Rectangles, xy: Floats, limits: Floats) -> None:
    """Write its prediction in each region that has room, as far from the rows as can be."""
    low, span = limits[:, 0], limits[:, 1] - limits[:, 0]
    # Lengths here are in pixels, on axes of about the default size.
    size, steps = np.array([480, 280]), np.array([0.5, 0.35, 0.65, 0.2, 0.8, 0, 1])
    points = (xy - low) / span * size
    for leaf, bounds in zip(regions.leaves.tolist(), regions.bounds, strict=True):
        name = drawing.answer(leaf)
        half = np.array([LABEL.unpadded_width(name), LABEL.line_height]) / 2 + 2
        start, end = ((bounds.T - low) / span).clip(0, 1) * size + [half, -half]
        if (start > end).any():
            continue
        places = start + (end - start) * np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
        # Beyond a small gap all places are as good, and the first is the middle.
        gaps = (np.abs(places[:, None] - points) - half).max(axis=2).min(axis=1, initial=12)
        x, y = low + places[gaps.argmax()] / size * span
        backing = {"boxstyle": "round,pad=0.15", "facecolor": WHITE, "alpha": 0.75, "linewidth": 0}
        ax.text(
            x, y, name, color=INK, ha="center", va="center", bbox=backing, clip_on=True, **verbatim_text_options(name)
        )


def _scatter(ax: "Axes", xy: Floats, n_drawn: int, **style: Any) -> Any:
    """Draw some of the `n_drawn` rows. The more there are in all, the smaller each is."""
    size = float(np.clip(500 / np.sqrt(n_drawn or 1), 9, 60))
    # A rarer class is drawn over a commoner one.
    zorder = 2 - len(xy) / (2 * n_drawn or 1)
    return ax.scatter(
        xy[:, 0], xy[:, 1], s=size, edgecolors=INK, linewidths=min(0.9, size / 35), zorder=zorder, **style
    )


def _draw_classes(ax: "Axes", drawing: TaskDrawing, classes: Sequence[Any], xy: Floats, targets: Indices) -> None:
    """Give each class its colour and a marker. Those that the pictures leave grey, and new ones, share a marker."""
    colours = drawing.class_colours
    coloured = [position for position, colour in enumerate(colours) if colour != GREY]
    handles, names = [], []
    for position, marker in zip(coloured, MARKERS, strict=False):
        handles.append(_scatter(ax, xy[targets == position], len(xy), color=colours[position], marker=marker))
        names.append(LABEL.truncate(shown(classes[position]), MAX_CLASS_NAME_WIDTH))
    if n_others := len(classes) - len(coloured):
        handles.append(_scatter(ax, xy[~np.isin(targets, coloured)], len(xy), color=GREY, marker="."))
        names.append(trn("{count:,} other class", "{count:,} other classes", n_others))
    is_beside_bar = drawing.colour_scale is not None and len(names) > MAX_CLASSES_ABOVE_BAR
    place = {"loc": "upper left", "bbox_to_anchor": (1.25 if is_beside_bar else 1, 1)}
    legend = add_legend(
        ax,
        handles,
        names,
        ncols=1 + (len(names) > MAX_CLASSES_IN_A_COLUMN),
        borderaxespad=0,
        handletextpad=0,
        columnspacing=1,
        **place,
    )
    for handle in legend.legend_handles:
        handle.set_sizes([50])


def _draw_numbers(ax: "Axes", scale: ColourScale, xy: Floats, observed: Floats) -> None:
    """Give each row the colour that a region would have if it predicted that row's own target."""
    positions = ((observed - scale.low) / (scale.high - scale.low)).clip(0, 1)
    colours = [blend(WHITE, on_scale(scale.colours, position), REGION_OPACITY) for position in positions.tolist()]
    _scatter(ax, xy, len(xy), facecolors=colours)


def _draw_colour_bar(ax: "Axes", scale: ColourScale) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    tints = LinearSegmentedColormap.from_list("", [blend(WHITE, colour, REGION_OPACITY) for colour in scale.colours])
    bar = ax.figure.colorbar(
        ScalarMappable(Normalize(scale.low, scale.high), tints), ax.inset_axes((1.03, 0, 0.03, 0.65))
    )
    bar.set_label(scale.name, color=MUTED, **verbatim_text_options(scale.name))
    bar.ax.yaxis.set_major_formatter(lambda value, _: scale.tick_text(float(f"{value:z.12g}")))
    bar.ax.tick_params(length=0, labelcolor=MUTED)
    bar.ax.spines[:].set_visible(False)


def _add_notes(ax: "Axes", notes: list[str]) -> None:
    text = "\n".join(line for note in notes for line in LABEL.wrap(shown(note), MAX_NOTE_WIDTH))
    below_label: Any = ("axes fraction", ax.xaxis.label)
    place: dict[str, Any] = {"xycoords": below_label, "xytext": (0, -6), "textcoords": "offset points", "va": "top"}
    ax.annotate(text, (0, 0), color=MUTED, fontsize=9, **place, **verbatim_text_options(text))


def draw_boundary(tree: Tree, rows: Rows, positions: Sequence[int], ax: "Axes | None") -> "Axes":
    """Draw the chart over the columns at these two positions in the rows' schema."""
    columns, drawing = [rows.schema.columns[position] for position in positions], drawing_for(tree)
    title = tr("{target}: the tree's regions", target=shown(tree.schema.target.name))
    ax = styled_axes(ax, title=title, x_label=shown(columns[0].name), y_label=shown(columns[1].name))
    ax.grid(visible=False)
    ax.spines[:].set(visible=True, color=LINE)

    units = np.array([column.day or 1 for column in columns])
    points, regions = _points(rows, positions), rectangles_of(tree, positions)
    xy, regions = points.xy / units, Rectangles(regions.leaves, regions.bounds / units[:, None])
    limits = np.array([_limits(np.append(xy[:, axis], regions.bounds[:, axis])) for axis in (0, 1)])
    for axis, column in enumerate(columns):
        if column.kind in ("date", "datetime"):
            limits[axis] = limits[axis].clip(FIRST_DAY, LAST_DAY)
    reach = limits + REACH * np.diff(limits) * [-1, 1]
    _draw_regions(ax, drawing, regions, reach, len(xy))
    if len(regions.leaves) <= MAX_NAMED_REGIONS:
        _name_regions(ax, drawing, regions, xy, limits)

    scale = drawing.colour_scale
    if points.targets is None:
        _scatter(ax, xy, len(xy), color=WHITE)
    elif scale is None or tree.task.classes:
        _draw_classes(ax, drawing, rows.schema.target.levels, xy, points.targets)
    else:
        _draw_numbers(ax, scale, xy, drawing.observed(points.targets))
    if scale is not None:
        _draw_colour_bar(ax, scale)
    ax.set(xlim=limits[0], ylim=limits[1])
    _set_axis(ax.xaxis, columns[0])
    _set_axis(ax.yaxis, columns[1])
    if notes := [*filter(None, [cutoff_line(tree)]), *points.notes]:
        _add_notes(ax, notes)
    return ax
