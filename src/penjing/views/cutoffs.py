"""The cut-offs that a tree could be given, with what each would flag and cost."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from penjing.analysis.ranking import RankedRows, possible_cutoffs
from penjing.arrays import Floats
from penjing.column import text_of
from penjing.messages import tr
from penjing.tree.tree import Tree
from penjing.views.document import DocumentBlock, TabularDocument, table_of
from penjing.views.format import percent, score_text
from penjing.views.task_text import event_name


@dataclass(frozen=True)
class Cutoff:
    """What `with_cutoff(cutoff)` would do on some rows.

    `flagged` is the share of the rows that would get the event as their answer. `precision` is the event's rate among
    those, `recall` is their share of all the events, and `cost` is the mean cost per row.
    """

    cutoff: float
    flagged: float
    precision: float | None
    recall: float | None
    cost: float


class Cutoffs(TabularDocument, list[Cutoff]):
    """A list with a `Cutoff` for each set of leaves that one could flag, from the fewest leaves to all."""

    _name = "cutoffs"
    _fields = tuple(field.name for field in fields(Cutoff))

    def __init__(self, tree: Tree, ranked: RankedRows, costs: Floats | None) -> None:
        self._event, self._has_costs = event_name(tree), costs is not None
        costs = 1 - np.eye(tree.task.n_classes) if costs is None else costs
        cutoffs, total = possible_cutoffs(tree), ranked.n_events + ranked.n_others
        self._cost_of_none = float(ranked.mean_costs(np.array([np.inf]), costs)[0])
        figures = np.stack([cutoffs, *ranked.flagged(cutoffs), ranked.mean_costs(cutoffs, costs)], axis=1)
        super().__init__(
            Cutoff(
                cutoff=cutoff,
                flagged=(events + others) / total,
                precision=events / (events + others) if events + others else None,
                recall=events / ranked.n_events if ranked.n_events else None,
                cost=cost,
            )
            for cutoff, events, others, cost in figures.tolist()
        )

    def _records(self) -> list[dict[str, Any]]:
        return [vars(cutoff) for cutoff in self]

    def _blocks(self, limit: int | None = None) -> Iterator[DocumentBlock]:
        lowest, rows = min(self._cost_of_none, *(row.cost for row in self)), self[:limit]
        yield table_of(
            (tr("cut-off"), ">", [text_of(row.cutoff) for row in rows]),
            (tr("flagged"), ">", [percent(row.flagged) for row in rows]),
            (tr("precision"), ">", ["-" if row.precision is None else percent(row.precision) for row in rows]),
            (tr("recall"), ">", ["-" if row.recall is None else percent(row.recall) for row in rows]),
            (tr("cost per row"), ">", [score_text(row.cost) for row in rows]),
            (tr("note"), "<", [tr("cheapest") if self._has_costs and row.cost == lowest else "" for row in rows]),
        )
        if len(rows) < len(self):
            yield tr("These are the first {shown:,} of {count:,} cut-offs.", shown=len(rows), count=len(self))
        yield tr(
            "A cut-off flags the rows whose probability of {event} reaches it. Flagging none costs {cost} per row.",
            event=self._event,
            cost=score_text(self._cost_of_none),
        )
        if not self._has_costs:
            yield tr("Every mistake costs 1 here. If a missed event costs more, run `segments` with {option.costs}.")
