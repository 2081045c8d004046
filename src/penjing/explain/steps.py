"""The worked solution of one fit, as a textbook gives it: every node in turn, then the pruning, then the result."""

from collections.abc import Iterator
from typing import Any

from penjing.explain.document import Block, Document, Heading, table_of
from penjing.explain.layout import amount
from penjing.explain.phrases import say
from penjing.explain.rules import Path, paths
from penjing.explain.text import answer_text
from penjing.explain.verdicts import decisions, figures_text, measure_of, pruning_blocks
from penjing.explain.wording import LEVELS_TO_LIST
from penjing.explain.working import Working
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree


class WorkedSteps(Document):
    """A trace in words. `charged_cuts` says that a cut's gain has paid for the bits that name it."""

    def __init__(self, finished: Tree, trace: Trace, lang: str, charged_cuts: bool) -> None:
        assert trace.grown is not None
        self._finished, self._grown, self._trace = finished, trace.grown, trace
        self._lang, self._charged_cuts = lang, charged_cuts
        self._paths = paths(trace.grown)

    def _rule(self, path: Path) -> str:
        return path.text(LEVELS_TO_LIST, self._lang) or say("all rows", self._lang)

    def _workings(self) -> Iterator[Working]:
        trace = self._trace
        for node in self._grown.preorder():
            yield Working(self._grown, node, trace.contests.get(node), trace.stops.get(node), self._lang)

    def _opening(self) -> Iterator[Block]:
        tree, lang = self._finished, self._lang
        yield Heading(say("title", lang, target=tree.schema.target.name, algorithm=tree.origin.settings["algorithm"]))
        yield say(f"{tree.objective.criterion} rule", lang)
        if tree.objective.costs is not None:
            yield say("costs", lang)
        if self._charged_cuts and any(column.kind != "category" for column in tree.schema.columns):
            yield say("charged cuts", lang)

    def _result(self) -> Iterator[Block]:
        tree, lang = self._finished, self._lang
        leaves, ways = [node for node in tree.preorder() if tree.is_leaf[node]], paths(tree)
        answers = [answer_text(tree, tree.schema.target.decode(tree.answers[leaf])) for leaf in leaves]
        yield Heading(say("result", lang), 2)
        yield table_of(
            (say("node id", lang), ">", [str(tree.ids[leaf]) for leaf in leaves]),
            (say("if", lang), "<", [self._rule(ways[leaf]) for leaf in leaves]),
            (say("then", lang, target=tree.schema.target.name), "<", answers),
            (say("rows", lang), ">", [amount(tree.weights[leaf]) for leaf in leaves]),
        )

    def _blocks(self) -> Iterator[Block]:
        tree, lang, prunings = self._finished, self._lang, self._trace.prunings
        tried = {d.node: figures_text(tree, p, d) for p in prunings if p.way == "pre" for d in decisions(tree, p)}
        yield from self._opening()
        for working in self._workings():
            yield Heading(say("node", lang, id=working.node, rule=self._rule(self._paths[working.node])), 2)
            yield from working.search()
            if working.node in tried:
                before, after = tried[working.node]
                yield say("validated", lang, measure=say(measure_of(tree), lang), before=before, after=after)
            yield from working.ending()
        for pruning in prunings:
            yield from pruning_blocks(tree, pruning, lambda node: self._rule(self._paths[node]), lang)
        yield from self._result()

    def _contents(self) -> dict[str, Any]:
        return {
            "settings": dict(self._finished.origin.settings),
            "nodes": [
                {"node": w.node, "condition": self._rule(self._paths[w.node])} | w.to_dict() for w in self._workings()
            ],
            "pruning": [
                {"way": pruning.way} | vars(decision)
                for pruning in self._trace.prunings
                for decision in decisions(self._finished, pruning)
            ],
        }
