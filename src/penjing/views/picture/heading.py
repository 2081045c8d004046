"""The title, subtitle and notes above a picture."""

from penjing.messages import tr, trn
from penjing.tree.tree import Tree
from penjing.views.format import shown
from penjing.views.picture.row_count import short_rows_text
from penjing.views.picture.scene import Scene
from penjing.views.picture.text_metrics import HEADING, LABEL
from penjing.views.task_drawing import TaskDrawing
from penjing.views.tree_notes import tree_notes

MAX_TITLE_WIDTH, MAX_NOTE_WIDTH, MAX_PREDICTION_WIDTH = 1350, 660, 260  # In pixels.
MAX_TITLE_LINES = 3
SEPARATOR = " · "


def title(drawing: TaskDrawing) -> str:
    """The title that was chosen, or else the target's name."""
    return shown(drawing.style.title or drawing.tree.schema.target.name)


def title_lines(drawing: TaskDrawing) -> tuple[str, ...]:
    """The title in lines that fit a slide."""
    return HEADING.wrap(title(drawing), MAX_TITLE_WIDTH, MAX_TITLE_LINES)


def size_text(tree: Tree) -> str:
    """The whole tree's leaves, depth and training rows."""
    return trn(
        "{count:,} leaf · depth {depth:,} · {rows} in training",
        "{count:,} leaves · depth {depth:,} · {rows} in training",
        int(tree.is_leaf.sum()),
        depth=tree.depths[-1],
        rows=short_rows_text(tree.rows[0], tree.info.row_weight),
    )


def subtitle(scene: Scene) -> str:
    """The tree's size, what the picture leaves out, and the highlighted row's prediction."""
    tree = scene.drawing.tree
    parts = [size_text(tree)]
    if scene.drawing.style.title:
        parts.insert(0, LABEL.truncate(shown(tree.schema.target.name), MAX_PREDICTION_WIDTH))
    if scene.n_hidden:
        parts.append(tr("{hidden:,} of {total:,} nodes hidden", hidden=scene.n_hidden, total=len(tree)))
    if scene.merged:
        parts.append(tr("leaves that agree are merged"))
    if scene.row_prediction is not None:
        parts.append(tr("this row: {value}", value=LABEL.truncate(scene.row_prediction, MAX_PREDICTION_WIDTH)))
    return SEPARATOR.join(parts)


def notes(tree: Tree) -> list[str]:
    """The lines below the subtitle, without which the tree's figures would mislead."""
    return [line for note in tree_notes(tree, advice=False) for line in LABEL.wrap(shown(note), MAX_NOTE_WIDTH)]
