"""The gains, lift, ROC and calibration charts plot what scikit-learn and pandas work out."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from risk_tables import LATER, ROUTINGS, TRAINING, WEIGHTINGS, risk_tree
from sklearn import metrics

import penjing
from penjing import plot


def lines(chart, *given, **options):
    return {
        line.get_label().partition(",")[0]: line.get_xydata()
        for line in chart(*given, ax=Figure().subplots(), **options).lines
    }


@WEIGHTINGS
@ROUTINGS
def test_roc_gains_and_lift(missing, weights):
    tree, is_bad, w = risk_tree(missing=missing), LATER["outcome"] == "bad", LATER[weights]
    false_rates, true_rates, _ = metrics.roc_curve(
        is_bad, tree.predict_proba(LATER)[:, 0], sample_weight=w, drop_intermediate=False
    )
    rate = np.average(is_bad, weights=w)
    flagged = rate * true_rates + (1 - rate) * false_rates
    roc, gains = (lines(chart, tree, LATER, sample_weight=weights)["given rows"] for chart in (plot.roc, plot.gains))
    np.testing.assert_allclose(roc, np.c_[false_rates, true_rates], atol=1e-12)
    np.testing.assert_allclose(gains, np.c_[flagged, true_rates], atol=1e-12)
    lift = lines(plot.gains, tree, LATER, sample_weight=weights, lift=True)["given rows"]
    np.testing.assert_allclose(np.interp(flagged[1:], *lift.T), true_rates[1:] / flagged[1:])


@pytest.mark.parametrize("target", ["outcome", "amount"])
def test_calibration_has_a_point_for_each_leaf(target):
    tree = risk_tree(target)
    predicted, observed = (
        (frame[target] == "bad" if tree.classes else frame[target]).groupby(tree.apply(frame)).mean()
        for frame in (TRAINING, LATER)
    )
    np.testing.assert_allclose(lines(plot.calibration, tree, LATER)["leaves"], np.c_[predicted, observed])


def test_with_no_table_there_is_only_the_training_curve():
    assert list(lines(plot.roc, risk_tree("grade"), event="c")) == ["training rows", "chance"]


def test_charts_that_cannot_be_drawn_say_why():
    with pytest.raises(penjing.Error, match="regression tree has no event"):
        plot.gains(risk_tree("amount"))
    with pytest.raises(penjing.Error, match="both with and without the event"):
        plot.roc(risk_tree(), LATER[LATER["outcome"] == "good"])


def test_the_calibration_chart_holds_each_interval_whole():
    tree = risk_tree()
    highest = max(segment.rate_high for segment in tree.segments(LATER))
    assert plot.calibration(tree, LATER, ax=Figure().subplots()).get_ylim()[1] > highest
