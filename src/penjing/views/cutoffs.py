"""The cut-offs that a tree could be given, with what each would flag and cost."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from penjing.analysis.ranking import RankedRows, cutoffs_in_use, possible_cutoffs
from penjing.arrays import Floats
from penjing.column import text_of
from penjing.messages import tr
from penjing.tree.tree import Tree
from penjing.views.document import DocumentBlock, TabularDocument, table_of
from penjing.views.format import cell_text, percent, percent_or_dash, score_text, short_list, shown
from penjing.views.task_text import event_name


@dataclass(frozen=True)
class Cutoff:
    """What `with_cutoff(cutoff)` would do on some rows.

    `cutoff` is a round number that flags these leaves and no others.

    `flagged` is the share of the rows that would be predicted as the event. `precision` is the event's rate among
    those, `recall` is their share of all the events, and `cost` is the mean cost per row. `note` has
    'cheapest' for that one, if costs were given, and 'in use' for the one that flags the same leaves as the tree's own
    cut-off. It is in English in every language.
    """

    cutoff: float
    flagged: float
    precision: float | None
    recall: float | None
    cost: float
    note: str | None


def _costs_line(tree: Tree, costs: Floats | None) -> str:
    if costs is None:
        return tr("Every mistake costs 1 here. If a missed event costs more than a false alarm, give {option.costs}.")
    names = list(map(shown, tree.task.classes))
    mistakes = (
        tr(
            "{cost} for predicting {predicted} when it is {actual}",
            cost=cell_text(float(costs[i, j])),
            actual=names[i],
            predicted=names[j],
        )
        for i, j in np.argwhere(~np.eye(len(costs), dtype=bool)).tolist()
    )
    return tr("The costs are {costs}.", costs=short_list(mistakes))


def _note(*, is_cheapest: bool, in_use: bool) -> str | None:
    """The field is for programs, so it is in English in every language."""
    return ", ".join(["cheapest"] * is_cheapest + ["in use"] * in_use) or None


def _note_text(note: str | None) -> str:
    words = {"cheapest": tr("cheapest"), "in use": tr("in use")}
    return short_list(words[mark] for mark in note.split(", ")) if note else ""


class Cutoffs(TabularDocument, list[Cutoff]):
    """A list with a `Cutoff` for each set of leaves that one could flag, from the fewest leaves to all."""

    _name = "cutoffs"
    _fields = tuple(field.name for field in fields(Cutoff))

    def __init__(self, tree: Tree, ranked: RankedRows, costs: Floats | None) -> None:
        self._event, self._costs_line = event_name(tree), _costs_line(tree, costs)
        matrix = 1 - np.eye(tree.task.n_classes) if costs is None else costs
        cutoffs, total = possible_cutoffs(tree), ranked.n_events + ranked.n_others
        mean_costs = ranked.mean_costs(np.append(cutoffs, np.inf), matrix)
        self._cost_of_none = float(mean_costs[-1])
        cheapest = None if costs is None else mean_costs.min()
        figures = np.stack([cutoffs, *ranked.flagged(cutoffs), mean_costs[:-1]], axis=1).tolist()
        super().__init__(
            Cutoff(
                cutoff=cutoff,
                flagged=(events + others) / total,
                precision=events / (events + others) if events + others else None,
                recall=events / ranked.n_events if ranked.n_events else None,
                cost=cost,
                note=_note(is_cheapest=bool(cost == cheapest), in_use=bool(in_use)),
            )
            for (cutoff, events, others, cost), in_use in zip(figures, cutoffs_in_use(tree, cutoffs), strict=True)
        )

    def _records(self) -> list[dict[str, Any]]:
        return [vars(cutoff) for cutoff in self]

    def _table_blocks(self, limit: int | None, cost_name: str) -> Iterator[DocumentBlock]:
        """The table of the first cut-offs, without the sentences on costs."""
        rows = self[:limit]
        yield table_of(
            (tr("cut-off"), ">", [text_of(row.cutoff) for row in rows]),
            (tr("flagged"), ">", [percent(row.flagged) for row in rows]),
            (tr("precision"), ">", [percent_or_dash(row.precision) for row in rows]),
            (tr("recall"), ">", [percent_or_dash(row.recall) for row in rows]),
            (cost_name, ">", [score_text(row.cost) for row in rows]),
            (tr("note"), "<", [_note_text(row.note) for row in rows]),
        )
        if len(rows) < len(self):
            yield tr("These are the first {shown:,} of {count:,} cut-offs.", shown=len(rows), count=len(self))

    def _blocks(self, limit: int | None = None) -> Iterator[DocumentBlock]:
        yield from self._table_blocks(limit, tr("cost per row"))
        yield tr(
            "A cut-off flags the rows whose probability of {event} reaches it. Flagging none costs {cost} per row.",
            event=self._event,
            cost=score_text(self._cost_of_none),
        )
        yield self._costs_line
