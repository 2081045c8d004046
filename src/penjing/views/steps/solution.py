"""The worked solution of one fit, as a textbook gives it: every node in turn, then the pruning, then the result."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from penjing.messages import tr
from penjing.options import StyleOptions
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree
from penjing.views.condition_text import SHORT_PLAIN, rule_text
from penjing.views.document import Document, DocumentBlock, Heading, HtmlBlock, Picture, table_of
from penjing.views.format import amount
from penjing.views.steps.node_steps import NodeSteps
from penjing.views.steps.pruning_steps import before_and_after, pruning_blocks, shown_decisions
from penjing.views.task_text import node_prediction_text, task_text, weights_name


def _picture(tree: Tree) -> Picture:
    """A tree as `to_svg` draws it, with the ids by which the steps name its nodes."""
    from penjing.views.picture import scene, svg

    # A small tree is drawn at its own size. Of a large one, as much is drawn as fits on a slide.
    depth = int(tree.depths[-1]) if tree.is_leaf.sum() <= scene.MAX_WHOLE_LEAVES else None
    drawn = scene.build_scene(
        tree, max_depth=depth, direction="auto", row=None, merge=False, details=False, style=StyleOptions(show=["id"])
    )
    return Picture(svg.svg_of(drawn))


class WorkedSteps(Document):
    """The trace of a fit in words. `finished` is the tree that the fit gave."""

    def __init__(self, finished: Tree, trace: Trace) -> None:
        assert trace.grown is not None
        self._finished, self._grown, self._trace = finished, trace.grown, trace

    def _rule_of(self, node: int) -> str:
        return rule_text(self._grown, node, SHORT_PLAIN)

    def _nodes(self) -> Iterator[NodeSteps]:
        for node in self._grown.preorder():
            yield NodeSteps(self._grown, node, self._trace)

    def _opening(self) -> Iterator[DocumentBlock]:
        tree = self._finished
        target, algorithm = tree.schema.target.name, tree.info.settings["algorithm"]
        yield Heading(tr("Growing a tree for {target} by {algorithm}", target=target, algorithm=algorithm))
        if self._trace.by_significance:
            yield tr(
                "This is Kass's CHAID. In each column, the two most alike groups merge until all differ at p ≤ {merge} "
                "or only two are left, and then any group with too few rows joins the one most like it. Each node "
                "takes the split with the lowest adjusted p-value, if that is at most {split}.",
                merge=tree.info.settings["alpha_merge"],
                split=tree.info.settings["alpha_split"],
            )
        else:
            yield task_text(tree.task).criterion(tree.task.criterion).rule
        if tree.task.costs is not None:
            yield tr(
                "Mistakes differ in cost, so impurity weighs each class by what mistaking it costs, "
                "and a leaf gives the cheapest answer."
            )
        if self._trace.mdl_correction and any(column.kind != "category" for column in tree.schema.columns):
            yield tr("The gain of a numeric column is less log2(thresholds tried) / rows, as in C4.5 release 8.")

    def _growth(self, *, every_equation: bool) -> Iterator[DocumentBlock]:
        tree = self._finished
        pre_pruning_scores = {
            decision.node: before_and_after(tree, pruning, decision)
            for pruning in self._trace.prunings
            if pruning.method == "pre"
            for decision in shown_decisions(tree, pruning)
        }
        for steps in self._nodes():
            yield Heading(tr("Node {id}: {rule}", id=steps.node, rule=self._rule_of(steps.node)), 2)
            yield from steps.search_blocks(every_equation=every_equation)
            if steps.node in pre_pruning_scores:
                before, after = pre_pruning_scores[steps.node]
                yield tr(
                    "With this split, the {measure} goes from {before} to {after}.",
                    measure=task_text(tree.task).validation_measure(tree.task),
                    before=before,
                    after=after,
                )
            yield from steps.leaf_blocks()

    def _result(self) -> Iterator[DocumentBlock]:
        tree = self._finished
        leaves = tree.leaves
        predictions = [node_prediction_text(tree, leaf) for leaf in leaves]
        yield Heading(tr("The finished tree, as rules"), 2)
        yield table_of(
            (tr("node"), ">", [str(tree.ids[leaf]) for leaf in leaves]),
            (tr("if"), "<", [rule_text(tree, leaf, SHORT_PLAIN) for leaf in leaves]),
            (tr("then {target}", target=task_text(tree.task).predicted_name(tree)), "<", predictions),
            (weights_name(tree), ">", [amount(tree.weights[leaf]) for leaf in leaves]),
        )

    def _pruning(self) -> Iterator[DocumentBlock]:
        for pruning in self._trace.prunings:
            yield from pruning_blocks(self._finished, pruning, self._rule_of)

    def _blocks(self) -> Iterator[DocumentBlock]:
        yield from self._opening()
        yield from self._growth(every_equation=False)
        yield from self._pruning()
        yield from self._result()

    def _html_blocks(self) -> Iterator[HtmlBlock]:
        finished = self._finished
        yield from self._opening()
        yield from self._growth(every_equation=True)
        if len(self._grown) > len(finished):
            # The event and the class weights are recorded at the end of a fit, and both pictures need them.
            info = replace(finished.info, one_leaf=None)
            yield Heading(tr("The tree before pruning"), 2)
            yield _picture(replace(self._grown, schema=finished.schema, task=finished.task, info=info))
        yield from self._pruning()
        yield Heading(tr("The finished tree"), 2)
        yield _picture(finished)
        yield from self._result()

    def _contents(self) -> dict[str, Any]:
        return {
            "settings": dict(self._finished.info.settings),
            "nodes": [
                {"node": steps.node, "condition": self._rule_of(steps.node)} | steps.to_dict()
                for steps in self._nodes()
            ],
            "pruning": [
                {"way": pruning.method} | vars(decision)
                for pruning in self._trace.prunings
                for decision in shown_decisions(self._finished, pruning)
            ],
        }
