"""The entries of a picture's legend. Those that explain its colours come from `TaskDrawing.colour_legend`."""

from collections.abc import Sequence
from dataclasses import dataclass

from penjing.messages import tr
from penjing.tree.conditions import NodeRouting
from penjing.views.picture.edge_label import mentions_missing

MISSING_MARK = "?"  # It is drawn on the branch that missing values take.


@dataclass(frozen=True)
class LegendEntry:
    """Some text, after the colour swatches or the mark for missing values that it explains."""

    text: str
    swatches: tuple[str, ...] = ()
    has_missing_mark: bool = False


def _mark_text(*, surrogates: bool) -> str:
    if surrogates:
        return tr("missing values follow a surrogate, or else go this way")
    return tr("missing values go this way")


def _sharing_text(*, surrogates: bool, marks: bool) -> str:
    if surrogates and marks:
        return tr("with no mark, missing values follow a surrogate, or else are shared among the branches")
    if surrogates:
        return tr("missing values follow a surrogate, or else are shared among the branches")
    if marks:
        return tr("with no mark, missing values are shared among the branches")
    return tr("missing values are shared among the branches")


def branch_legend(routings: Sequence[NodeRouting], *, details: bool = False) -> list[LegendEntry]:
    """The entries that say what a branch's width means, and where these splits send missing values."""
    if not routings:
        return []
    entries = [LegendEntry(tr("branch width shows rows"))]
    routings = [routing for routing in routings if mentions_missing(routing, details=details)]
    surrogates = any(len(routing.tests) > 1 for routing in routings)
    marks = any(routing.fallback is not None for routing in routings)
    if marks:
        entries.append(LegendEntry(_mark_text(surrogates=surrogates), has_missing_mark=True))
    if any(routing.fallback is None for routing in routings):
        entries.append(LegendEntry(_sharing_text(surrogates=surrogates, marks=marks)))
    return entries
