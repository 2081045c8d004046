"""Charts, drawn with matplotlib, which the `plot` extra installs.

Each draws on `ax`, or on a new figure, and returns the axes: `plot.impurity().figure.savefig("impurity.png")`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

from penjing.api.decision_tree import DecisionTree
from penjing.api.evidence import counted_for_segments
from penjing.api.plane import rows_in_plane
from penjing.edit import node_search
from penjing.edit.session import Session
from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.options import ReadingOptions, kinds
from penjing.options.choices import Language
from penjing.options.keywords import EngineKeywords, ReadingKeywords
from penjing.options.language import takes_lang
from penjing.tables.encoder import Encoder
from penjing.tree.tree import Tree
from penjing.views import charts, curves
from penjing.views.boundary_chart import draw_boundary

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["boundary", "calibration", "gain_curve", "gains", "impurity", "pruning_path", "roc"]


def _inner(tree: DecisionTree) -> Tree:
    if not isinstance(tree, DecisionTree):
        raise Error(
            tr("A chart takes a tree from `penjing.fit`, or an estimator's `tree_`, not {value}.", value=quoted(tree))
        )
    return tree._tree


@takes_lang
def pruning_path(tree: DecisionTree, *, ax: "Axes | None" = None, lang: Language | None = None) -> "Axes":
    """Plot the score against the number of leaves along `tree.pruning_path()`.

    After `prune='cv'`, the chart also shows the cross-validated score.
    """
    return charts.pruning_path(_inner(tree), tree.pruning_path(), ax)


@takes_lang
def gain_curve(
    tree: DecisionTree,
    table: Any,
    column: str,
    node_id: int = 0,
    *,
    target: Any = None,
    sample_weight: Any = None,
    ax: "Axes | None" = None,
    lang: Language | None = None,
    **reading: Unpack[ReadingKeywords],
) -> "Axes":
    """Plot the gain against the threshold for a numeric column, on the rows of `table` that reach a node."""
    inner = _inner(tree)
    node, position = inner.position_of(node_id), inner.schema.position_of(column)
    encoder = Encoder(inner.schema, sorted({position, *inner.used_columns}), ReadingOptions.checked(reading))
    session = Session.open(inner, encoder.examples(table, target, sample_weight))
    thresholds, gains = node_search.gain_curve(session, node, position)
    if not len(thresholds):
        raise Error(
            tr(
                "Column {column} cannot split the rows at node {id}. Try another column or node.",
                column=quoted(column),
                id=node_id,
            )
        )
    return charts.gain_curve(inner, node, position, thresholds, gains, ax)


@takes_lang
def boundary(
    tree: DecisionTree,
    table: Any,
    target: Any = None,
    *,
    columns: Sequence[str | int] | None = None,
    ax: "Axes | None" = None,
    lang: Language | None = None,
    **reading: Unpack[ReadingKeywords],
) -> "Axes":
    """Plot the regions into which a tree cuts the plane of two numeric columns, with the rows of `table` on top.

    Each leaf is a rectangle, in its colour in the tree's picture, and a bold line parts different predictions. Each
    class has its own marker. Rows with a missing value are left out, and of a large table a random 2,000 are drawn;
    the chart says so.

    Parameters
    ----------
    columns
        The columns for x and y, which may also be dates or times. The tree may split on no others. By default they
        are those that it splits on, and if those are fewer than two, its first other numeric features.
    """
    inner = _inner(tree)
    return draw_boundary(inner, *rows_in_plane(inner, table, target, columns, reading), ax)


def _with_event(tree: DecisionTree) -> Tree:
    inner = _inner(tree)
    inner.task.require_classes(tr("A regression tree has no event to rank rows by. Try `plot.calibration`."))
    return inner


@takes_lang
def gains(
    tree: DecisionTree,
    table: Any = None,
    target: Any = None,
    *,
    lift: bool = False,
    event: Any = None,
    sample_weight: Any = None,
    ax: "Axes | None" = None,
    lang: Language | None = None,
    **reading: Unpack[EngineKeywords],
) -> "Axes":
    """Plot the share of the events that is found in the riskiest share of the rows, or with `lift`, the lift there.

    There is a curve for the training rows, and one for `table`, which is given as for `segments`.
    """
    chart = curves.lift_chart if kinds.Flag().check("lift", lift) else curves.gains_chart
    return charts.draw(
        chart(*counted_for_segments(_with_event(tree), table, target, event, sample_weight, reading)), ax
    )


@takes_lang
def roc(
    tree: DecisionTree,
    table: Any = None,
    target: Any = None,
    *,
    event: Any = None,
    sample_weight: Any = None,
    ax: "Axes | None" = None,
    lang: Language | None = None,
    **reading: Unpack[EngineKeywords],
) -> "Axes":
    """Plot the ROC curve of the training rows, and that of `table`, which is given as for `segments`."""
    counted = counted_for_segments(_with_event(tree), table, target, event, sample_weight, reading)
    return charts.draw(curves.roc_chart(*counted), ax)


@takes_lang
def calibration(
    tree: DecisionTree,
    table: Any = None,
    target: Any = None,
    *,
    event: Any = None,
    sample_weight: Any = None,
    ax: "Axes | None" = None,
    lang: Language | None = None,
    **reading: Unpack[EngineKeywords],
) -> "Axes":
    """Plot each leaf's observed rate or mean against its predicted one, on `table` or else on the training rows."""
    counted = counted_for_segments(_inner(tree), table, target, event, sample_weight, reading)
    return charts.draw(curves.calibration_chart(*counted), ax)


@takes_lang
def impurity(*, ax: "Axes | None" = None, lang: Language | None = None) -> "Axes":
    """Plot the entropy, Gini impurity and error rate of a node with two classes, against one class's share."""
    return charts.impurity(ax)
