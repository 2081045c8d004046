"""The box that stands for a node: its contents and its size, for any output format."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from penjing.messages import tr, trn
from penjing.tree.tree import Tree
from penjing.views.format import shown
from penjing.views.picture.colours import GREY
from penjing.views.picture.row_count import rows_text
from penjing.views.picture.text_metrics import NOTE, TITLE
from penjing.views.task_drawing import BarSegment, TaskDrawing
from penjing.views.task_text import node_prediction_text

# Sizes are in pixels. `BAR_SPACE` is the height of the bar with the gaps above and below it.
SIDE_PADDING, TITLE_PADDING, BAR_SPACE, MIN_BOX_WIDTH, MAX_TEXT_WIDTH = 9, 5, 17, 88, 170
MAX_TITLE_LINES, MAX_ROW_NOTE_LINES = 3, 2

# A forced split is one that a person chose.
BoxKind = Literal["split", "forced", "leaf", "folded"]


@dataclass(frozen=True)
class NodeBox:
    """A title, a bar and some notes, from top to bottom. `marker` is a point on the bar, from 0 to 1.

    The title is a split's column or a leaf's prediction. A node with no training rows has no bar.
    """

    kind: BoxKind
    title: tuple[str, ...]
    notes: tuple[str, ...]
    colour: str
    bar: tuple[BarSegment, ...] = ()
    marker: float | None = None

    @property
    def shows_prediction(self) -> bool:
        """Whether the title is a prediction and not a column."""
        return self.kind in ("leaf", "folded")

    @property
    def lacks_majority(self) -> bool:
        """Whether this is a split whose bar shows class shares, none of which reaches a half."""
        if self.shows_prediction or self.marker is not None:
            return False
        return all(segment.end - segment.start < 0.5 for segment in self.bar)

    @property
    def title_height(self) -> float:
        """The height of the title with its padding."""
        return len(self.title) * TITLE.line_height + 2 * TITLE_PADDING

    @property
    def notes_top(self) -> float:
        """The distance from the top of the box to its notes."""
        # A split's title has no coloured band, so it needs no padding below it.
        title_end = self.title_height if self.shows_prediction else self.title_height - TITLE_PADDING
        return title_end + (BAR_SPACE if self.bar else TITLE_PADDING)

    @cached_property
    def size(self) -> tuple[float, float]:
        """The box's width and height."""
        width = max(TITLE.width(*self.title), NOTE.width(*self.notes)) + 2 * SIDE_PADDING
        return max(width, MIN_BOX_WIDTH), self.notes_top + len(self.notes) * NOTE.line_height + TITLE_PADDING


def split_column(tree: Tree, node: int) -> int:
    """The position of the column that a node splits on."""
    return int(tree.splits.chosen["column"][tree.split_of[node]])


def _hidden_leaves_text(count: int) -> str:
    return trn("{count:,} leaf hidden", "{count:,} leaves hidden", count)


def node_box(
    drawing: TaskDrawing, node: int, *, hidden_leaves: int = 0, row_note: str | None = None, details: bool = False
) -> NodeBox:
    """A node's box, which is folded if it hides some leaves.

    `row_note` describes the highlighted row at this node. `details` adds the node's id and never shortens the title.
    """
    tree, weight = drawing.tree, drawing.tree.weights[node]
    kind: BoxKind
    if tree.is_leaf[node] or hidden_leaves:
        kind, title = "leaf", node_prediction_text(tree, node)
        notes = [drawing.fit_note(node) if weight else tr("no rows")]
    else:
        kind, title = "split", shown(tree.schema.columns[split_column(tree, node)].name)
        notes = [rows_text(weight)]
    if hidden_leaves:
        kind = "folded"
        notes.append(_hidden_leaves_text(hidden_leaves))
    elif tree.forced[node]:
        kind = "forced"
        notes.append(tr("chosen by hand"))
    if row_note is not None:
        notes += NOTE.wrap(row_note, MAX_TEXT_WIDTH, MAX_ROW_NOTE_LINES)
    if details:
        notes.append(tr("node {id}", id=tree.ids[node]))
    title_lines = TITLE.wrap(title, MAX_TEXT_WIDTH, None if details else MAX_TITLE_LINES)
    bar, marker = (drawing.bar(node), drawing.marker(node)) if weight else ((), None)
    return NodeBox(kind, title_lines, tuple(notes), drawing.colour(node), bar, marker)


def grouped_branches_box(*, n_branches: int, weight: float, n_leaves: int) -> NodeBox:
    """One folded box that stands for several of a split's branches."""
    title = trn("{count:,} branch", "{count:,} branches", n_branches)
    return NodeBox("folded", (title,), (rows_text(weight), _hidden_leaves_text(n_leaves)), GREY)
