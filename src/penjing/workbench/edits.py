"""The edits that the page asks for. Each takes a work, and gives one with a step more. The page names nodes by id."""

from penjing.column import text_of
from penjing.errors import Error
from penjing.messages import tr, trn
from penjing.options import GrowingOptions, definitions
from penjing.options.typed_text import parse_share
from penjing.tree.conditions import routing_at
from penjing.views.condition_text import split_text
from penjing.views.format import short_list, shown
from penjing.workbench.calls import Call
from penjing.workbench.split_form import SplitForm, split_arguments
from penjing.workbench.step_text import in_every_language
from penjing.workbench.work import Work

# The options that the page offers for growing a branch, besides the algorithm.
GROWING_LIMITS = ("max_depth", "max_leaf_nodes", "min_samples_leaf")


def go_to_step(work: Work, position: int) -> Work:
    """Undo or redo, as far as a step."""
    return work.at(position)


def split(work: Work, node: int, form: SplitForm) -> Work:
    """Make the split that the editor shows."""
    work = work.then("", [Call("split", node, split_arguments(work.step, work.step.tree.position_of(node), form))])
    tree = work.step.tree
    at = tree.position_of(node)
    made, routing = tree.splits.chosen[tree.split_of[at]], routing_at(tree, at)
    done = in_every_language(lambda: tr("Split node {id}: {split}", id=node, split=split_text(made, routing)))
    return work.renamed(done)


def grow_one_level(work: Work, node: int) -> Work:
    """Give each leaf at or below a node its best split, by the tree's own settings."""
    step = work.step
    tree = step.tree
    # A limit on the leaves cannot be unset, so it is raised out of reach. It would otherwise turn the search on.
    unlimited = {"max_leaf_nodes": len(step.start.training.examples), "effort": 0}
    options = {"prune": "none"} | (unlimited if "max_leaf_nodes" in tree.info.settings else {})
    calls = [
        Call("regrow", int(tree.ids[leaf]), {"max_depth": int(tree.depths[leaf]) + 1} | options)
        for leaf in tree.leaves_under(tree.position_of(node))
        if tree.impurities[leaf] > 0 and len(step.session.row_numbers(leaf)) > 1
    ]
    grown = work.then(in_every_language(lambda: tr("Grow one level below node {id}", id=node)), calls)
    if len(grown.step.tree) == len(tree):
        raise Error(tr("No leaf here has a split that the tree's settings allow. Pick a column to split on by hand."))
    return grown


def grow(work: Work, node: int, algorithm: str, limits: dict[str, str]) -> Work:
    """Grow a branch afresh. The limits are typed as on the command line."""
    defined = definitions(GrowingOptions)
    given = {name: defined[name].kind.parse(limits[name]) for name in GROWING_LIMITS if limits.get(name, "").strip()}
    settings = [shown(algorithm), *(f"{name}={text_of(value)}" for name, value in given.items())]
    done = in_every_language(lambda: tr("Grow below node {id}: {settings}", id=node, settings=short_list(settings)))
    grown = work.then(done, [Call("regrow", node, {"algorithm": algorithm} | given)])
    before, after = work.step.tree, grown.step.tree
    if before.is_leaf[before.position_of(node)] and after.is_leaf[after.position_of(node)]:
        raise Error(
            tr(
                "{algorithm} found no split worth keeping here, within its limits. "
                "Try other limits or another algorithm, or grow one level.",
                algorithm=algorithm,
            )
        )
    return grown


def collapse(work: Work, node: int) -> Work:
    """Make a node a leaf."""
    return work.then(in_every_language(lambda: tr("Collapse node {id}", id=node)), [Call("collapse", node)])


def before_pruning(work: Work) -> Work:
    """The work whose tree the size curve is drawn for. Just after pruning, that is still the larger tree."""
    was_pruned = any(call.method == "prune" for call in work.step.calls)
    return work.at(work.position - 1) if was_pruned else work


def prune(work: Work, leaves: int) -> Work:
    """Prune to a point on the size curve. This replaces a pruning that has just been made."""
    work = before_pruning(work)
    if leaves >= work.step.tree.is_leaf.sum():
        return work
    done = in_every_language(lambda: trn("Prune to {count:,} leaf", "Prune to {count:,} leaves", leaves))
    return work.then(done, [Call("prune", arguments={"max_leaf_nodes": leaves})])


def name_node(work: Work, node: int, text: str) -> Work:
    """Give a node a label. Empty text removes it."""
    text = text.strip()
    if text:
        done = in_every_language(lambda: tr("Name node {id}: {text}", id=node, text=shown(text)))
    else:
        done = in_every_language(lambda: tr("Clear the name of node {id}", id=node))
    return work.then(done, [Call("with_labels", node, {"text": text or None})])


def set_cutoff(work: Work, text: str) -> Work:
    """Set the cut-off, which is typed as 0.1 or 10%. Empty text removes it."""
    rate = parse_share(text.strip()) if text.strip() else None
    done = in_every_language(
        lambda: tr("Remove the cut-off") if rate is None else tr("Set the cut-off to {rate}", rate=shown(rate))
    )
    return work.then(done, [Call("with_cutoff", arguments={"rate": rate})])
