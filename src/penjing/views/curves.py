"""The charts of a tree's evidence as data, which `charts.py` draws with matplotlib and the report draws as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from penjing.analysis.ranking import RankedRows
from penjing.analysis.segments import leaf_estimates
from penjing.analysis.tally import Tally, training_tally
from penjing.arrays import Floats
from penjing.errors import Error
from penjing.messages import tr
from penjing.tree.tree import Tree
from penjing.views.format import score_text, shown, significant
from penjing.views.picture.colours import MUTED, PALETTE
from penjing.views.task_text import event_name

TABLE_COLOUR, TRAINING_COLOUR = PALETTE[:2]
MAX_NAMED_POINTS = 20
# The interval of a smaller leaf may run off the chart, or it would squeeze the other leaves together.
MIN_ROWS_FOR_WHOLE_INTERVAL = 10
# Lift is not a straight line between the points of the gains curve, so it is also worked out at these shares.
_LIFT_SHARES = np.linspace(0.01, 1, 100)


@dataclass(frozen=True)
class Series:
    """A line, a dashed line for reference, or separate points. Points have intervals, and may have `names`."""

    name: str
    x: Floats
    y: Floats
    colour: str
    style: Literal["line", "reference", "points"] = "line"
    intervals: tuple[Floats, Floats] | None = None
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Axis:
    """An axis's name and ends, and whether it shows shares as percentages. Any `labels` are for 0, 1 and so on."""

    name: str
    low: float = 0
    high: float = 1
    is_share: bool = True
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    """Some series on two axes."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]


def can_rank(tally: Tally) -> bool:
    """Whether some rows have both events and others, as the gains, lift and ROC charts need."""
    return tally.ranked is not None and tally.ranked.ks is not None


def _lines(
    tree: Tree, table: Tally | None, table_name: str | None, curve: Callable[[RankedRows], tuple[Floats, Floats]]
) -> list[Series]:
    """A curve for the training rows, and one for the table if there is one. The legend may have a name for that."""
    tallies: list[tuple[str, Tally, str]] = [(tr("training rows"), training_tally(tree), TRAINING_COLOUR)]
    if table is not None:
        tallies.append((table_name or tr("given rows"), table, TABLE_COLOUR))
    if not can_rank(tallies[-1][1]):
        raise Error(tr("This chart needs rows both with and without the event. Give a table that has both."))
    return [
        Series(tr("{rows}, AUC {auc}", rows=name, auc=score_text(tally.ranked.auc)), *curve(tally.ranked), colour)
        for name, tally, colour in tallies
        if tally.ranked and can_rank(tally)
    ]


def _chance(start: float) -> Series:
    return Series(tr("chance"), np.array([0.0, 1.0]), np.array([start, 1.0]), MUTED, "reference")


def _gains(ranked: RankedRows) -> tuple[Floats, Floats]:
    events, others = ranked.curve
    return (events + others) / (ranked.n_events + ranked.n_others), events / ranked.n_events


def _lift(ranked: RankedRows) -> tuple[Floats, Floats]:
    shares, gains = _gains(ranked)
    points = np.union1d(shares[1:], _LIFT_SHARES)
    return points, np.interp(points, shares, gains) / points


def _roc(ranked: RankedRows) -> tuple[Floats, Floats]:
    events, others = ranked.curve
    return others / ranked.n_others, events / ranked.n_events


def _share_of_rows() -> Axis:
    return Axis(tr("share of the rows, riskiest first"))


def gains_chart(tree: Tree, table: Tally | None, table_name: str | None = None) -> Chart:
    """The share of the events that is found in the riskiest share of the rows."""
    title, series = (
        tr("Gains for {event}", event=event_name(tree)),
        [*_lines(tree, table, table_name, _gains), _chance(0)],
    )
    return Chart(title, _share_of_rows(), Axis(tr("share of the events")), series)


def lift_chart(tree: Tree, table: Tally | None, table_name: str | None = None) -> Chart:
    """The rate in the riskiest share of the rows, as a multiple of the rate in all."""
    title, series = (
        tr("Lift for {event}", event=event_name(tree)),
        [*_lines(tree, table, table_name, _lift), _chance(1)],
    )
    highest = max(float(line.y.max()) for line in series)
    return Chart(title, _share_of_rows(), Axis(tr("cumulative lift"), high=1.05 * highest, is_share=False), series)


def roc_chart(tree: Tree, table: Tally | None, table_name: str | None = None) -> Chart:
    """The share of the events that each cut-off flags, against the share of the other rows that it does."""
    title, series = (
        tr("ROC curve for {event}", event=event_name(tree)),
        [*_lines(tree, table, table_name, _roc), _chance(0)],
    )
    return Chart(title, Axis(tr("false positive rate")), Axis(tr("true positive rate")), series)


def calibration_chart(tree: Tree, table: Tally | None, table_name: str | None = None) -> Chart:
    """Each leaf's observed rate or mean with its 95% interval, against the tree's probability or prediction."""
    tally = table or training_tally(tree)
    leaves = np.flatnonzero(tree.is_leaf & (tally.rows > 0))
    predicted, observed = tree.outputs[leaves, tree.task.event or 0], leaf_estimates(tree, tally, leaves)
    points = Series(
        tr("leaves, on the training rows") if table is None else table_name or tr("leaves, on the given rows"),
        predicted,
        observed.value,
        TRAINING_COLOUR if table is None else TABLE_COLOUR,
        "points",
        intervals=(np.fmin(observed.low, observed.value), np.fmax(observed.high, observed.value)),
        names=list(map(str, tree.ids[leaves])) if len(leaves) <= MAX_NAMED_POINTS else (),
    )
    is_large = tally.sample_sizes[leaves] >= MIN_ROWS_FOR_WHOLE_INTERVAL
    shown_whole = np.concatenate([predicted, observed.value, observed.low[is_large], observed.high[is_large]])
    low, high = float(shown_whole.min()), float(shown_whole.max())
    if tree.task.has_event:
        is_weighted = tree.info.class_factors is not None
        x_name = tr("predicted probability, with class weights") if is_weighted else tr("predicted probability")
        name, x = event_name(tree), Axis(x_name, 0, min(1, 1.05 * high) or 1)
        y = replace(x, name=tr("observed rate, with 95% interval"))
    else:
        margin = 0.05 * (high - low or abs(high) or 1)
        name, x = shown(tree.schema.target.name), Axis(tr("prediction"), low - margin, high + margin, is_share=False)
        is_rate = tree.schema.is_rate
        y = replace(
            x, name=tr("observed rate, with 95% interval") if is_rate else tr("observed mean, with 95% interval")
        )
    ends = np.array([x.low, x.high])
    diagonal = Series(tr("perfect calibration"), ends, ends, MUTED, "reference")
    return Chart(tr("Calibration for {name}", name=name), x, y, [points, diagonal])


def evidence_charts(tree: Tree, table: Tally | None, table_name: str | None = None) -> list[Chart]:
    """The gains, lift and ROC charts if the rows can be ranked, and the calibration chart."""
    ranking = [gains_chart, lift_chart, roc_chart] if can_rank(table or training_tally(tree)) else []
    return [chart(tree, table, table_name) for chart in (*ranking, calibration_chart)]


def round_step(least: float) -> float:
    """The first number from `least` up that is 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def tick_text(value: float, axis: Axis) -> str:
    """The label of a tick."""
    if axis.labels:
        return axis.labels[int(value)]
    return significant(100 * value + 0.0, 10) + "%" if axis.is_share else significant(value + 0.0, 10)
