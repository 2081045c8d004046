"""A started tree: its rows, and the steps that can be undone and redone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from penjing import progress
from penjing.analysis.tally import leaf_sums
from penjing.api.decision_tree import DecisionTree
from penjing.arrays import Floats
from penjing.edit.node_search import candidates_at
from penjing.edit.session import Session
from penjing.engines.memory.description import described
from penjing.errors import Error, warn
from penjing.messages import tr
from penjing.tree.trace import NodeCandidates
from penjing.tree.tree import Tree
from penjing.views.condition_text import PLAIN, rule_text
from penjing.workbench.calls import Call
from penjing.workbench.figures import pooled_upwards
from penjing.workbench.scores import holdout_score, training_score
from penjing.workbench.start import Start
from penjing.workbench.step_text import StepText, in_current_language, in_every_language


@dataclass(frozen=True, eq=False)
class Step:
    """One thing that the user did, in words and as calls, and the session that it gave.

    `is_recounted` says that this step or an earlier one counted the tree on the table.
    """

    start: Start
    texts: StepText
    calls: Sequence[Call]
    session: Session
    is_recounted: bool = False
    _candidates: dict[int, NodeCandidates] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """What the history calls the step."""
        return in_current_language(self.texts)

    @property
    def tree(self) -> Tree:
        """The session's tree, which is enough for most views."""
        return self.session.tree

    @cached_property
    def finished_tree(self) -> DecisionTree:
        """The tree as the calls give it in Python. This takes a pass over the table, so it is made on demand."""
        return DecisionTree(described(self.tree, self.start.training.examples) if self.is_recounted else self.tree)

    @cached_property
    def holdout_sums(self) -> Floats | None:
        """The sums of the hold-out rows at every node."""
        holdout = self.start.holdout
        return None if holdout is None else pooled_upwards(self.tree, leaf_sums(self.tree, holdout.examples))

    @cached_property
    def scores(self) -> tuple[float | None, float | None]:
        """The score in training, and on the hold-out."""
        holdout = self.start.holdout
        held = None if holdout is None else holdout_score(self.tree, holdout.examples, self.holdout_sums)
        return training_score(self.tree), held

    def candidates(self, node: int) -> NodeCandidates:
        """Every column's best split at the node in this position."""
        if node not in self._candidates:
            self._candidates[node] = candidates_at(self.session, node)
        return self._candidates[node]


@dataclass(frozen=True, eq=False)
class Work:
    """Some steps, of which the first is the start, and the position of the one that is shown."""

    steps: tuple[Step, ...]
    position: int = 0

    @staticmethod
    def of(start: Start) -> "Work":
        """A work in which nothing is done yet."""
        is_new = start.draft.model is None
        texts = in_every_language(lambda: tr("Start from a single leaf") if is_new else tr("Start from the saved tree"))
        return Work((Step(start, texts, (), Session.open(start.tree, start.training.examples)),))

    @property
    def start(self) -> Start:
        """The rows and the first tree."""
        return self.steps[0].start

    @property
    def step(self) -> Step:
        """The step that is shown."""
        return self.steps[self.position]

    @property
    def done(self) -> Sequence[Step]:
        """The steps that lead to the tree that is shown."""
        return self.steps[: self.position + 1]

    def at(self, position: int) -> "Work":
        """The same work, undone or redone to a step."""
        return replace(self, position=min(max(position, 0), len(self.steps) - 1))

    def renamed(self, texts: StepText) -> "Work":
        """The same work, with other words for its last step."""
        return replace(self, steps=(*self.steps[:-1], replace(self.steps[-1], texts=texts)))

    def then(self, texts: StepText, calls: Sequence[Call]) -> "Work":
        """Take a step from the one that is shown. It replaces any that were undone."""
        session = self.step.session
        for call in calls if len(calls) == 1 else progress.each(calls, tr("leaf")):
            progress.report(tr("growing"), 0)
            session = call.run(session)
        is_recounted = self.step.is_recounted or any(call.takes_table for call in calls)
        return Work((*self.done, Step(self.start, texts, calls, session, is_recounted)), self.position + 1)


def repeated(work: Work, start: Start) -> Work:
    """Take a work's steps again from another start, as far as each node is still the one that it was."""
    again = Work.of(start)
    for before, step in pairwise(work.done):
        try:
            for call in step.calls:
                old, new = (_rule_of(own.tree, call.node) for own in (before, again.step))
                if old != new:
                    raise Error(tr("The tree has grown differently, and no longer has that node."))
            again = again.then(step.texts, step.calls)
        except Error as error:
            warn(tr("The steps stop before “{step}”. {cause}", step=step.text, cause=error.message))
            break
    return again


def _rule_of(tree: Tree, node_id: int) -> str | None:
    return rule_text(tree, tree.position_of(node_id), PLAIN) if node_id in tree.ids else None
