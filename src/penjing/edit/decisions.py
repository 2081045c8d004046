"""The decisions that a person lays over a tree: its event, a cut-off, and labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from penjing.errors import Error, listed, quoted
from penjing.messages import Option, tr
from penjing.options import ClassOptions, kinds
from penjing.train.class_weights import named_event
from penjing.tree.tree import Tree


def with_event(tree: Tree, event: Any) -> Tree:
    """The tree with the class that `event` names as its event. None keeps its own."""
    position = named_event(tree.task, ClassOptions.checked({"event": event}))
    if position is None or position == tree.task.event:
        return tree
    if tree.cutoff is not None:
        raise Error(
            tr(
                "The tree's cut-off is for another event than {event}. Remove the cut-off first.",
                event=Option("event", event),
            )
        )
    return tree.with_task(replace(tree.task, event=position))


def require_two_classes(tree: Tree) -> None:
    """Refuse a classification tree that knows only one class."""
    if tree.task.n_classes == 1:
        raise Error(tr("The tree knows only the class {label}, so it has no event.", label=listed(tree.task.classes)))


def with_cutoff(tree: Tree, rate: Any, event: Any = None) -> Tree:
    """The tree that answers with its event wherever the probability of that reaches `rate`. None removes a cut-off."""
    tree.task.require_classes(tr("A regression tree has no event to set a cut-off for."))
    tree = with_event(replace(tree, cutoff=None), event)
    if rate is None:
        return tree
    cutoff = float(kinds.Number(0, 1).check("cutoff", rate))
    require_two_classes(tree)
    if tree.task.event is None:
        classes = listed(tree.task.classes)
        raise Error(tr("A cut-off is for one class. Name it with {option.event}: {classes}.", classes=classes))
    return replace(tree, cutoff=cutoff)


def with_labels(tree: Tree, labels: Any) -> Tree:
    """The tree with these labels by node id, besides its own. None or empty text removes a node's label."""
    if not isinstance(labels, Mapping):
        raise Error(tr("Labels are given by node id, as in {{3: 'Refer'}}, not as {value}.", value=quoted(labels)))
    merged = dict(tree.labels)
    for node_id, text in labels.items():
        if not isinstance(text, str | None):
            raise Error(tr("The label of node {id} must be text, not {value}.", id=quoted(node_id), value=quoted(text)))
        merged[int(tree.ids[tree.position_of(node_id)])] = str(text or "")
    return replace(tree, labels={node_id: text for node_id, text in merged.items() if text})
