"""Score the possible splits at one node of a fitted tree, on a session's rows."""

from dataclasses import replace

from penjing.arrays import Floats
from penjing.edit.session import Session
from penjing.engines.memory.split_tests import significance_of
from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.threads import over_ranges
from penjing.tree.split_scores import tie_tolerances
from penjing.tree.trace import NodeCandidates


def candidates_at(session: Session, node: int) -> NodeCandidates:
    """Every column's best split of the rows that reach a node, each with its adjusted p-value."""
    tree, batch, selector = session.tree, session.batch_at(node), session.selector
    ties = tie_tolerances(tree.task, batch.nodes.impurity)
    (found,) = selector.listed(selector.search(batch, ties), ties)
    tester = session.tester

    def test(first: int, last: int) -> None:
        for candidate in found.candidates[first:last]:
            _, adjusted = significance_of(batch, 0, found.split_of(candidate), tester)
            adjusted.store_in(candidate.split)

    over_ranges(test, len(found.candidates), batch.source.values.size, session.threads)
    if tree.is_leaf[node]:
        return found
    return replace(found, own_tests=significance_of(batch, 0, tree.splits.take(tree.split_of[[node]]), tester))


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
