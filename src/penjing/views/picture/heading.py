"""The title, subtitle and notes above a picture."""

from penjing.messages import tr, trn
from penjing.tree.tree import Tree
from penjing.views.format import shown
from penjing.views.one_leaf import one_leaf_lines
from penjing.views.picture.row_count import rows_text
from penjing.views.picture.scene import Scene
from penjing.views.picture.text_metrics import HEADING, LABEL

MAX_TITLE_WIDTH, MAX_NOTE_WIDTH, MAX_PREDICTION_WIDTH = 900, 540, 260  # In pixels.
SEPARATOR = " · "


def title(tree: Tree) -> str:
    """The target's name, shortened to one line."""
    return HEADING.truncate(shown(tree.schema.target.name), MAX_TITLE_WIDTH)


def size_text(tree: Tree) -> str:
    """The whole tree's leaves, depth and training rows."""
    return trn(
        "{count:,} leaf · depth {depth:,} · {rows} in training",
        "{count:,} leaves · depth {depth:,} · {rows} in training",
        int(tree.is_leaf.sum()),
        depth=tree.depths[-1],
        rows=rows_text(tree.weights[0]),
    )


def subtitle(scene: Scene) -> str:
    """The tree's size, what the picture leaves out, and the highlighted row's prediction."""
    tree = scene.drawing.tree
    parts = [size_text(tree)]
    if scene.n_hidden:
        parts.append(tr("{hidden:,} of {total:,} nodes hidden", hidden=scene.n_hidden, total=len(tree)))
    if scene.merged:
        parts.append(tr("leaves that agree are merged"))
    if scene.row_prediction is not None:
        parts.append(tr("this row: {value}", value=LABEL.truncate(scene.row_prediction, MAX_PREDICTION_WIDTH)))
    return SEPARATOR.join(parts)


def notes(tree: Tree) -> list[str]:
    """The lines below the subtitle, which say why a tree has only one leaf."""
    return [line for note in one_leaf_lines(tree) for line in LABEL.wrap(note, MAX_NOTE_WIDTH)]
