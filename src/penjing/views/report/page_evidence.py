"""The report's segments, cut-offs, charts and drift, as HTML for its template."""

from typing import Any

from penjing.analysis.tally import Tally
from penjing.arrays import Floats
from penjing.tree.tree import Tree
from penjing.views import curves
from penjing.views.document import html_fragment
from penjing.views.drift import Drift
from penjing.views.report.chart_svg import chart_svg
from penjing.views.segments import Segments

MAX_TABLE_ROWS = 100


def page_evidence(tree: Tree, table: Tally | None, costs: Floats | None) -> dict[str, Any]:
    """The parts that this tree and table have. Rows with no target give the drift, and leave the rest to training."""
    parts: dict[str, Any] = {}
    if table is not None and table.sums is None:
        parts["drift"], table = html_fragment(list(Drift(tree, table)._blocks(MAX_TABLE_ROWS))), None
    if tree.task.n_classes and not tree.task.has_event:
        return parts
    segments = Segments(tree, table, costs)
    parts["segments"] = html_fragment(list(segments._segment_blocks(MAX_TABLE_ROWS)))
    if tree.task.has_event:
        parts["cutoffs"] = html_fragment(list(segments.cutoffs._blocks(MAX_TABLE_ROWS)))
    return parts | {"charts": list(map(chart_svg, curves.evidence_charts(tree, table)))}
