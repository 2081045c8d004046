"""The splits that competed at a node, with their scores, and why the tree's own was chosen if it is not the best."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, assert_never

from penjing.analysis.rivals import rank_rivals
from penjing.errors import Error
from penjing.messages import tr
from penjing.tree.conditions import routing_at
from penjing.tree.fit_info import ChosenBy
from penjing.tree.significance import Significance
from penjing.tree.trace import NodeCandidates
from penjing.tree.tree import Tree
from penjing.views.condition_text import SHORT_PLAIN, rule_text, split_text
from penjing.views.document import DocumentBlock, TableColumn, TabularDocument, table_of
from penjing.views.format import short_list, significant
from penjing.views.significance_text import TEST_FIELDS, columns_for, fields_of, p_text, summary_lines
from penjing.views.task_text import task_text

MAX_EXTRA_DIGITS = 6


@dataclass(frozen=True)
class Rival:
    """The best split on one column. `score` is what columns compete by: the gain, gain ratio or logworth.

    Splits that are `tied` share a `rank`, and `chosen` marks the tree's own. Under the gain ratio, a split whose gain
    is `below_average` ranks after the others whatever its score. That field is None where only a table could tell.

    With a table, and in a CHAID tree, a split has a test. Its `statistic` is chi-square with `df` degrees of freedom,
    or F with `df` and `error_df`. Its `p_value` is adjusted for the splits that its column offered. `logworth` is minus
    the logarithm of that in base 10, and stays exact where the p-value is too small for a float.
    """

    rank: int
    column: str
    split: str
    score: float
    gain: float
    intrinsic_value: float | None
    chosen: bool
    tied: bool
    below_average: bool | None
    statistic: float | None = None
    df: int | None = None
    error_df: float | None = None
    p_value: float | None = None
    logworth: float | None = None


def gain_formatter(tree: Tree, ranked: NodeCandidates) -> Callable[[float], str]:
    """A function that writes one node's gains and impurities.

    It uses a textbook's digits, or more if the best score would otherwise look like another score or like 0.
    """
    text = task_text(tree.task)
    if ranked.by_significance:
        return lambda value: significant(value, 3)

    def write(value: float, extra_digits: int) -> str:
        return text.gain(value if abs(value) > ranked.tie else 0.0, extra_digits)

    best = ranked.candidates[0].score if ranked.candidates else 0
    others = [score for score in (0, *(c.score for c in ranked.candidates)) if abs(score - best) > ranked.tie]
    enough = (n for n in range(MAX_EXTRA_DIGITS) if all(write(other, n) != write(best, n) for other in others))
    extra_digits = next(enough, MAX_EXTRA_DIGITS)
    return lambda value: write(value, extra_digits)


def rival_notes(rivals: Iterable[Rival], *, forced: bool) -> list[str]:
    """For each rival, in words: whether it is the tree's split, is tied, or has a gain below the average."""
    chosen = tr("chosen by hand") if forced else tr("chosen")
    notes = []
    for rival in rivals:
        marks = (chosen, rival.chosen), (tr("tie"), rival.tied), (tr("gain below average"), rival.below_average)
        notes.append(short_list(mark for mark, applies in marks if applies))
    return notes


class Rivals(TabularDocument, list[Rival]):
    """A list with a `Rival` for each of some columns at one node, best first.

    If a table was given, `to_dict` also has the test of the tree's `own_split`, with its `unadjusted_p_value`.
    """

    _name = "rivals"

    def __init__(self, tree: Tree, node: int, searched: NodeCandidates | None = None) -> None:
        """List the candidates that a search of a table found at the node, or else those that the tree stores."""
        if searched is None and tree.is_leaf[node]:
            raise Error(
                tr(
                    "Node {id} is a leaf, so it keeps no rivals. Give a table to score its rows' splits.",
                    id=int(tree.ids[node]),
                )
            )
        self._tree, self._node, self._on_training_rows = tree, node, searched is None
        self._ranking = rank_rivals(tree, node, searched)
        self._by_significance = self._ranking.candidates.by_significance
        self._by_ratio = tree.task.criterion == "gain_ratio" and not self._by_significance
        tests = [test for ranked in self._ranking.splits if (test := Significance.of(ranked.candidate.split))]
        self._tests = tests if len(tests) == len(self._ranking.splits) else []
        unused = ("intrinsic_value", "below_average") * (not self._by_ratio) + TEST_FIELDS * (not self._tests)
        self._fields = [field.name for field in fields(Rival) if field.name not in unused]
        super().__init__(
            Rival(
                rank=ranked.rank,
                column=ranked.routing.tests[0].column.name,
                split=split_text(ranked.candidate.split, ranked.routing, SHORT_PLAIN),
                score=ranked.candidate.score,
                gain=float(ranked.candidate.split["gain"]),
                intrinsic_value=float(ranked.candidate.split["intrinsic_value"]) if self._by_ratio else None,
                chosen=ranked.chosen,
                tied=ranked.tied,
                below_average=None if ranked.candidate.eligible and searched is None else not ranked.candidate.eligible,
                **fields_of(Significance.of(ranked.candidate.split)),
            )
            for ranked in self._ranking.splits
        )

    @property
    def reason(self) -> str | None:
        """Why the tree has its split although that is not ranked first.

        It is None if the split is ranked first, or if a person chose it, which its note says.
        """
        match self._ranking.outranked_choice:
            case ChosenBy.LOOKAHEAD:
                reason = tr("The tree's split was chosen for the tree that it leads to, and not for its own score.")
            case ChosenBy.PENALTY:
                reason = tr("The tree's split had the best score once columns with many levels were penalised.")
            case ChosenBy.DISTILLATION:
                reason = tr(
                    "The tree's split had the best score on the real rows together with synthetic rows "
                    "that a forest labelled."
                )
            case ChosenBy.SCORE if self._on_training_rows:
                reason = tr(
                    "The tree's split had the best score on the rows that it was grown on. "
                    "The rows at this node, or the settings, have since changed."
                )
            case ChosenBy.SCORE:
                reason = tr("The tree's split had the best score on the rows that it was grown on.")
            case ChosenBy.SIGNIFICANCE:
                reason = tr("The tree's split had the lowest adjusted p-value on the rows that it was grown on.")
            case ChosenBy.UNKNOWN:
                reason = tr("The tree does not record why its split was chosen.")
            case ChosenBy.HAND | None:
                return None
            case unexplained:
                assert_never(unexplained)
        return str(reason)

    def _split_texts(self) -> list[str]:
        """Each rival's split as it is printed."""
        return [split_text(ranked.candidate.split, ranked.routing) for ranked in self._ranking.splits]

    def _records(self) -> list[dict[str, Any]]:
        return [vars(rival) for rival in self]

    def _absent_split_text(self) -> str:
        tree, node = self._tree, self._node
        split = split_text(tree.splits.chosen[tree.split_of[node]], routing_at(tree, node))
        if tree.forced[node]:
            return tr("The tree's own split, chosen by hand in training, is not among these: {split}.", split=split)
        return tr("The tree's own split, chosen in training, is not among these: {split}.", split=split)

    def _blocks(self) -> Iterator[DocumentBlock]:
        tree, node, candidates = self._tree, self._node, self._ranking.candidates
        if self._on_training_rows:
            yield tr("Node {id} ({rule}), on the training rows", id=tree.ids[node], rule=rule_text(tree, node))
        else:
            yield tr("Node {id} ({rule}), on the given rows", id=tree.ids[node], rule=rule_text(tree, node))
        if not self:
            yield tr("No column separates these rows in a way that is allowed.")
            return

        write, criterion = gain_formatter(tree, candidates), task_text(tree.task).criterion(tree.task.criterion)
        columns: list[TableColumn] = [
            (tr("rank"), ">", [str(rival.rank) for rival in self]),
            (tr("split"), "<", self._split_texts()),
            (criterion.gain, ">", [write(rival.gain) for rival in self]),
        ]
        if self._by_ratio:
            columns.append((tr("intrinsic value"), ">", [write(rival.intrinsic_value or 0) for rival in self]))
            columns.append((tr("gain ratio"), ">", [write(rival.score) for rival in self]))
        if self._tests:
            columns += columns_for(self._tests, tr("adjusted p"))
        yield table_of(*columns, (tr("note"), "<", rival_notes(self, forced=bool(tree.forced[node]))))

        if reason := self.reason:
            yield reason
        if candidates.average_gain is not None:
            yield tr("The average gain is {average}.", average=write(candidates.average_gain))
        if not tree.is_leaf[node] and not any(rival.chosen for rival in self):
            yield self._absent_split_text()
        yield from self._test_notes()

    def _test_notes(self) -> Iterator[str]:
        if (own_tests := self._ranking.candidates.own_tests) is not None:
            unadjusted, adjusted = own_tests
            yield tr(
                "On these rows the tree's own split has {test} and p = {p}. If these rows chose that split, use the "
                "adjusted p of {adjusted} instead.",
                test=summary_lines(adjusted)[0],
                p=p_text(unadjusted),
                adjusted=p_text(adjusted),
            )
        if self._tests:
            yield tr(
                "Each p-value is adjusted for the splits that its column offered here (Bonferroni), but not for the "
                "number of columns. It holds for rows that did not choose the tree; on the training rows it is "
                "optimistic, because the same rows chose the splits."
            )

    def _contents(self) -> dict[str, Any]:
        if (own_tests := self._ranking.candidates.own_tests) is None:
            return super()._contents()
        unadjusted, adjusted = own_tests
        return super()._contents() | {"own_split": fields_of(adjusted) | {"unadjusted_p_value": unadjusted.p_value}}
