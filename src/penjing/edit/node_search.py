"""Score the possible splits at one node of a fitted tree, on a session's rows."""

from penjing.arrays import Floats
from penjing.edit.session import Session
from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.tree.split_scores import tie_tolerances
from penjing.tree.trace import NodeCandidates


def candidates_at(session: Session, node: int) -> NodeCandidates:
    """Every column's best split of the rows that reach a node."""
    batch = session.batch_at(node)
    ties = tie_tolerances(session.tree.task, batch.nodes.impurity)
    return session.selector.listed(batch.search(ties), ties)[0]


def gain_curve(session: Session, node: int, column: int) -> tuple[Floats, Floats]:
    """A numeric column's thresholds at a node, encoded and in rising order, and the gain of each."""
    described = session.tree.schema.columns[column]
    if described.kind == "category":
        raise Error(
            tr(
                "Column {name} is a category, so it has no thresholds. Give a numeric column.",
                name=quoted(described.name),
            )
        )
    batch = session.batch_at(node)
    return batch.every_cut(0, column, tie_tolerances(session.tree.task, batch.nodes.impurity)[0])
