"""The box that stands for a node: its contents and its size, for any output format."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from penjing.messages import tr, trc, trn
from penjing.tree.tree import Tree
from penjing.views.format import shown, significant
from penjing.views.picture.colours import GREY
from penjing.views.picture.text_metrics import HEADLINE, NOTE, TITLE
from penjing.views.significance_text import summary_lines
from penjing.views.task_drawing import BarSegment, TaskDrawing
from penjing.views.task_text import task_text

# Sizes are in pixels. `BAR_SPACE` is the height of the bar with the gaps above and below it.
SIDE_PADDING, TITLE_PADDING, BAR_SPACE, MIN_BOX_WIDTH, MAX_TEXT_WIDTH = 9, 5, 17, 88, 170
HEADLINE_HEIGHT, HEADLINE_GAP, HEADLINE_INSET = 22, 3, 5
MAX_TITLE_LINES, MAX_NOTE_LINES = 3, 2

# A forced split is one that a person chose, and an empty leaf is one that had no training rows.
BoxKind = Literal["split", "forced", "leaf", "empty", "folded"]


@dataclass(frozen=True)
class NodeBox:
    """A title, a headline or a bar, and some notes, from top to bottom. `marker` is a point on the bar, from 0 to 1.

    The title is a split's column, or a leaf's label or prediction. The headline is the event's rate. A node with no
    training rows has neither a headline nor a bar.
    """

    kind: BoxKind
    title: tuple[str, ...]
    notes: tuple[str, ...]
    colour: str
    headline: str | None = None
    bar: tuple[BarSegment, ...] = ()
    marker: float | None = None

    @property
    def shows_prediction(self) -> bool:
        """Whether the title is a prediction and not a column."""
        return self.kind not in ("split", "forced")

    @property
    def lacks_majority(self) -> bool:
        """Whether this is a split whose bar shows class shares, none of which reaches a half."""
        if self.shows_prediction or self.marker is not None or not self.bar:
            return False
        return all(segment.end - segment.start < 0.5 for segment in self.bar)

    @property
    def title_end(self) -> float:
        """The distance from the top of the box to the end of its title."""
        return TITLE_PADDING + len(self.title) * TITLE.line_height

    @property
    def band_height(self) -> float:
        """The height of the title and the headline, which a leaf has on a coloured band."""
        return self.title_end + (HEADLINE_HEIGHT + HEADLINE_GAP if self.headline else TITLE_PADDING)

    @property
    def notes_top(self) -> float:
        """The distance from the top of the box to its notes."""
        if self.headline:
            return self.band_height + HEADLINE_GAP
        # A split's title has no coloured band, so it needs no padding below it.
        return (self.band_height if self.shows_prediction else self.title_end) + (
            BAR_SPACE if self.bar else TITLE_PADDING
        )

    @cached_property
    def size(self) -> tuple[float, float]:
        """The box's width and height."""
        text_width = max(TITLE.width(*self.title), NOTE.width(*self.notes)) + 2 * SIDE_PADDING
        headline_width = HEADLINE.unpadded_width(self.headline or "") + 2 * HEADLINE_INSET
        height = self.notes_top + len(self.notes) * NOTE.line_height + TITLE_PADDING
        return max(text_width, headline_width, MIN_BOX_WIDTH), height


def split_column(tree: Tree, node: int) -> int:
    """The position of the column that a node splits on."""
    return int(tree.splits.chosen["column"][tree.split_of[node]])


def _hidden_leaves_text(count: int) -> str:
    return trn("{count:,} leaf hidden", "{count:,} leaves hidden", count)


def _figures(drawing: TaskDrawing, node: int, wanted: Collection[str]) -> Iterator[str]:
    """The lines that the `show` option asks for. A node has only those that mean something for it."""
    tree, text = drawing.tree, task_text(drawing.tree.task)
    if "counts" in wanted and tree.rows[node]:
        yield from drawing.counts(node)
    measures = {}
    if "impurity" in wanted and tree.rows[node]:
        measures[text.criterion(tree.task.criterion).impurity] = tree.impurities[node]
    if "gain" in wanted and not tree.is_leaf[node]:
        measures[trc("by any criterion", "gain")] = tree.splits.chosen["gain"][tree.split_of[node]]
    for name, value in measures.items():
        line = f"{name} {significant(value, 3)}"
        yield line if tree.info.class_factors is None else tr("weighted {figure}", figure=line)
    if "id" in wanted:
        yield tr("node {id}", id=tree.ids[node])


def node_box(
    drawing: TaskDrawing, node: int, *, hidden_leaves: int = 0, row_note: str | None = None, details: bool = False
) -> NodeBox:
    """A node's box, which is folded if it hides some leaves.

    `row_note` describes the highlighted row at this node. `details` adds the node's id and never shortens the title.
    """
    tree, has_rows, colour = drawing.tree, bool(drawing.tree.rows[node]), drawing.colour(node)
    kind: BoxKind
    if tree.is_leaf[node] and has_rows:
        kind, notes = "leaf", drawing.leaf_notes(node)
    elif tree.is_leaf[node]:
        kind, notes = "empty", [tr("no rows")]
    elif hidden_leaves:
        kind, colour = "folded", drawing.folded_colour(node)
        notes = [*drawing.size_notes(node), _hidden_leaves_text(hidden_leaves), *drawing.hidden_notes(node)]
    elif tree.forced[node]:
        kind, notes = "forced", [*drawing.size_notes(node), tr("chosen by hand")]
    else:
        kind, notes = "split", drawing.size_notes(node)
    if not hidden_leaves and (test := tree.significance(node)):
        notes += summary_lines(test)

    if tree.is_leaf[node] or hidden_leaves:
        label, answer = drawing.label(node), drawing.answer(node)
        answer_is_title = label is None and (drawing.leads_with_answer or not has_rows)
        title = answer if answer_is_title else shown(label or "")
        if not answer_is_title and not (tree.task.has_event and tree.has_one_answer):
            notes += NOTE.wrap(tr("answer: {answer}", answer=answer), MAX_TEXT_WIDTH, MAX_NOTE_LINES)
    else:
        title = shown(tree.schema.columns[split_column(tree, node)].name)
    if row_note is not None:
        notes += NOTE.wrap(row_note, MAX_TEXT_WIDTH, MAX_NOTE_LINES)
    notes += _figures(drawing, node, [*(drawing.style.show or ()), *["id"] * details])
    title_lines = TITLE.wrap(title, MAX_TEXT_WIDTH, None if details else MAX_TITLE_LINES) if title else ()
    if not has_rows:
        return NodeBox(kind, title_lines, tuple(notes), colour)
    return NodeBox(
        kind, title_lines, tuple(notes), colour, drawing.headline(node), drawing.bar(node), drawing.marker(node)
    )


def grouped_branches_box(*, n_branches: int, rows: str, n_leaves: int) -> NodeBox:
    """One folded box that stands for several of a split's branches."""
    title = trn("{count:,} branch", "{count:,} branches", n_branches)
    return NodeBox("folded", (title,), (rows, _hidden_leaves_text(n_leaves)), GREY)
