"""A tree's scores on a hold-out table, before and after an edit."""

from collections.abc import Iterator, Sequence
from typing import Any

from penjing.messages import tr
from penjing.tree.tree import Tree
from penjing.views.document import Document, DocumentBlock, Table
from penjing.views.format import rows_text, score_text
from penjing.views.metric_text import metric_name
from penjing.views.scores import Evaluation, training_rows_text


class ScoreChange(Document):
    """Two trees, the earlier one first, and their evaluations on the same rows."""

    def __init__(self, trees: Sequence[Tree], evaluations: Sequence[Evaluation]) -> None:
        self._trees, self._evaluations = trees, evaluations

    def _contents(self) -> dict[str, Any]:
        before, after = self._evaluations
        return {"before": before.to_dict(), "after": after.to_dict()}

    def _blocks(self) -> Iterator[DocumentBlock]:
        task, last = self._trees[-1].task, self._evaluations[-1]
        names = {metric: metric_name(metric) for metric in task.reported_metrics}
        if task.costs is not None:
            names["cost"] = tr("cost per row")
        rows = [[name, *(score_text(getattr(own, key)) for own in self._evaluations)] for key, name in names.items()]
        rows.append([tr("leaves"), *(f"{tree.is_leaf.sum():,}" for tree in self._trees)])
        heading = tr("On the test table ({rows})", rows=rows_text(last.rows, last._row_weight))
        yield Table([heading, tr("before"), tr("after")], rows, "<>>")
        if last._is_training:
            yield training_rows_text()
        else:
            yield tr("Each edit that is chosen by these scores makes them a little more optimistic.")
