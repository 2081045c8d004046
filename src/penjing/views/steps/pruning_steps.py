"""The pruning part of the worked steps: each pruner's rule, and its decision on each node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from penjing.kernels.records import TOLERANCE
from penjing.messages import tr, trc
from penjing.tree.trace import Outcome, PruningPass
from penjing.tree.tree import Tree
from penjing.views.document import DocumentBlock, Heading, Table, table_of
from penjing.views.format import percent
from penjing.views.task_text import task_text


@dataclass(frozen=True)
class ShownDecision:
    """A `PruneDecision` with the figures that a reader wants to see.

    If validation rows decided, `before` and `after` are the whole tree's scores. Otherwise they are the two figures
    that the pruner compared.
    """

    node: int
    outcome: Outcome
    before: float
    after: float
    raised: float | None


@dataclass(frozen=True)
class _PrunerText:
    """A pruner's heading, its rule, and the names of the two figures that it compares."""

    heading: str
    rule: str
    before: str
    after: str


def _pruner_text(tree: Tree, pruning: PruningPass) -> _PrunerText:
    measure = task_text(tree.task).validation_measure(tree.task)
    match pruning.method:
        case "pre":
            rule = tr("A split is made only if the whole tree's {measure} improves.", measure=measure)
            return _PrunerText(tr("Pre-pruning"), rule, tr("before the split"), tr("after the split"))
        case "post":
            rule = tr(
                "From the bottom up, each split is tried as a leaf, and judged by the whole tree's {measure}.",
                measure=measure,
            )
            return _PrunerText(tr("Post-pruning"), rule, tr("before the cut"), tr("after the cut"))
        case "collapse":
            rule = tr("A subtree that saves no training errors becomes a leaf.")
            return _PrunerText(tr("Collapsing"), rule, tr("errors of the subtree"), tr("errors of a leaf"))
        case "pessimistic":
            rule = tr(
                "Each leaf is charged the upper confidence limit of its errors. "
                "The smaller tree wins within 0.1 errors."
            )
            return _PrunerText(tr("Pessimistic pruning"), rule, tr("as a subtree"), tr("as a leaf"))
        case "cp":
            rule = tr(
                "A split stays if, for each leaf that it adds, it saves more than cp of the root's training loss."
            )
            return _PrunerText(tr("Cost-complexity pruning"), rule, tr("saves per leaf"), "cp")
        case "ccp_alpha":
            rule = tr(
                "A split stays if, for each leaf that it adds, "
                "it lowers the tree's impurity by more than {option.ccp_alpha}."
            )
            return _PrunerText(tr("Cost-complexity pruning"), rule, tr("saves per leaf"), "ccp_alpha")


def _outcome_text(outcome: Outcome, method: str) -> str:
    match outcome:
        case "kept" if method == "pre":
            return trc("in pre-pruning", "keep the split")
        case "cut" if method == "pre":
            return trc("in pre-pruning", "make a leaf")
        case "kept":
            return tr("keep the split")
        case "cut":
            return tr("make a leaf")
        case "raised":
            return tr("raise the heaviest branch")


def _shows_accuracy(tree: Tree, pruning: PruningPass) -> bool:
    return pruning.weight > 0 and task_text(tree.task).validates_by_accuracy(tree.task)


def shown_decisions(tree: Tree, pruning: PruningPass) -> list[ShownDecision]:
    """One pruner's decisions, in order."""
    if not pruning.weight:
        return [ShownDecision(d.node, d.outcome, d.as_split, d.as_leaf, d.as_raised) for d in pruning.decisions]

    def score(loss: float) -> float:
        mean_loss = loss / pruning.weight if loss > TOLERANCE * pruning.loss else 0.0
        return max(0.0, 1 - mean_loss) if _shows_accuracy(tree, pruning) else mean_loss

    # Pre-pruning starts from a leaf and tries splits. Post-pruning starts from the splits and tries leaves.
    sign, accepted = (1, "kept") if pruning.method == "pre" else (-1, "cut")
    decisions, loss = [], pruning.loss
    for decision in pruning.decisions:
        loss_if_accepted = loss + sign * (decision.as_split - decision.as_leaf)
        decisions.append(ShownDecision(decision.node, decision.outcome, score(loss), score(loss_if_accepted), None))
        if decision.outcome == accepted:
            loss = loss_if_accepted
    return decisions


def before_and_after(tree: Tree, pruning: PruningPass, decision: ShownDecision) -> tuple[str, str]:
    """A decision's two figures, with enough digits to tell them apart if they differ."""
    before, after = decision.before, decision.after
    if _shows_accuracy(tree, pruning):
        pairs = [(percent(before, decimals=n), percent(after, decimals=n)) for n in range(1, 8)]
    else:
        pairs = [(f"{before:.{n}g}", f"{after:.{n}g}") for n in range(4, 10)]
    differ = abs(before - after) > TOLERANCE * abs(before)
    return next((pair for pair in pairs if differ and pair[0] != pair[1]), pairs[0])


def _path_table(tree: Tree) -> Table:
    path = tree.info.path
    return table_of(
        ("cp", ">", [f"{step.cp:.4g}" for step in path]),
        (tr("leaves"), ">", [f"{step.leaves:,}" for step in path]),
        (tr("cross-validated error"), ">", [f"{step.cv_error:.4g}" for step in path]),
        (tr("standard error"), ">", [f"{step.cv_standard_error:.4g}" for step in path]),
    )


def pruning_blocks(tree: Tree, pruning: PruningPass, rule_of: Callable[[int], str]) -> Iterator[DocumentBlock]:
    """One pruner's section. `tree` is the finished tree, and `rule_of` gives the rule of a node from its id."""
    text, decisions = _pruner_text(tree, pruning), shown_decisions(tree, pruning)
    yield Heading(text.heading, 2)
    yield text.rule
    if pruning.method == "cp" and tree.info.path:
        yield tr("Cross-validation chose cp from these steps.")
        yield _path_table(tree)
    if not decisions:
        yield tr("There is no split to judge.")
        return
    befores, afters = zip(*(before_and_after(tree, pruning, decision) for decision in decisions), strict=True)
    yield table_of(
        (tr("node"), ">", [str(decision.node) for decision in decisions]),
        (tr("if"), "<", [rule_of(decision.node) for decision in decisions]),
        (text.before, ">", befores),
        (text.after, ">", afters),
        (tr("with a branch raised"), ">", ["" if d.raised is None else f"{d.raised:.4g}" for d in decisions]),
        (tr("decision"), "<", [_outcome_text(decision.outcome, pruning.method) for decision in decisions]),
    )
