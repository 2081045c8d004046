"""The pruners' decisions, for the worked steps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from penjing.explain.document import Block, Heading, table_of
from penjing.explain.layout import percent
from penjing.explain.phrases import say
from penjing.kernels.records import TOLERANCE
from penjing.tree.trace import Outcome, Pruning
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Decision:
    """A verdict with the figures that a reader wants.

    On validation rows, `before` and `after` are the whole tree's scores; otherwise they are the verdict's own two.
    """

    node: int
    outcome: Outcome
    before: float
    after: float
    raised: float | None


def measure_of(tree: Tree) -> str:
    """The key of the phrase for what validation rows measure."""
    return "error" if tree.schema.regression else "accuracy" if tree.objective.costs is None else "cost"


def decisions(tree: Tree, pruning: Pruning) -> list[Decision]:
    """One pruner's decisions, in order."""
    if not pruning.weight:
        return [Decision(v.node, v.outcome, v.as_split, v.as_leaf, v.as_raised) for v in pruning.verdicts]

    def score(loss: float) -> float:
        mean = loss / pruning.weight if loss > TOLERANCE * pruning.loss else 0.0
        return max(0.0, 1 - mean) if measure_of(tree) == "accuracy" else mean

    # Pre-pruning starts from a leaf and tries splits. Post-pruning starts from the splits and tries leaves.
    sign, accepted = (1, "kept") if pruning.way == "pre" else (-1, "cut")
    found, loss = [], pruning.loss
    for verdict in pruning.verdicts:
        tried = loss + sign * (verdict.as_split - verdict.as_leaf)
        found.append(Decision(verdict.node, verdict.outcome, score(loss), score(tried), None))
        loss = tried if verdict.outcome == accepted else loss
    return found


def figures_text(tree: Tree, pruning: Pruning, decision: Decision) -> tuple[str, str]:
    """A decision's two figures, with enough digits to tell them apart if they differ."""
    before, after = decision.before, decision.after
    if pruning.weight and measure_of(tree) == "accuracy":
        pairs = [(percent(before), percent(after)), *((f"{before:.{n}%}", f"{after:.{n}%}") for n in range(2, 8))]
    else:
        pairs = [(f"{before:.{n}g}", f"{after:.{n}g}") for n in range(4, 10)]
    differ = abs(before - after) > TOLERANCE * abs(before)
    return next((pair for pair in pairs if differ and pair[0] != pair[1]), pairs[0])


def pruning_blocks(tree: Tree, pruning: Pruning, rule_of: Callable[[int], str], lang: str) -> Iterator[Block]:
    """One pruner's part of the steps. `tree` is the finished one, and `rule_of` names a node by its id."""
    way, made = pruning.way, decisions(tree, pruning)
    yield Heading(say(f"{way} heading", lang), 2)
    yield say(f"{way} rule", lang, measure=say(measure_of(tree), lang))
    if way == "cp" and (path := tree.origin.path):
        yield say("cv", lang)
        yield table_of(
            ("cp", ">", [f"{step.cp:.4g}" for step in path]),
            (say("leaves", lang), ">", [f"{step.leaves:,}" for step in path]),
            (say("cv error", lang), ">", [f"{step.cv_error:.4g}" for step in path]),
            (say("standard error", lang), ">", [f"{step.cv_standard_error:.4g}" for step in path]),
        )
    if not made:
        yield say("no verdicts", lang)
        return
    befores, afters = zip(*(figures_text(tree, pruning, decision) for decision in made), strict=True)
    yield table_of(
        (say("node id", lang), ">", [str(decision.node) for decision in made]),
        (say("if", lang), "<", [rule_of(decision.node) for decision in made]),
        (say(f"{way} first", lang), ">", befores),
        (say(f"{way} second", lang), ">", afters),
        (say("as raised", lang), ">", ["" if d.raised is None else f"{d.raised:.4g}" for d in made]),
        (say("decision", lang), "<", [say(decision.outcome, lang) for decision in made]),
    )
