import io
from datetime import date, time

import matplotlib
import numpy as np
import pytest
from drawn import HOSTILE, fitted
from matplotlib import pyplot

import penjing
from penjing import plot

matplotlib.use("agg")
MELONS = penjing.datasets.load("watermelon-3.0")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def curves(ax):
    return {line.get_label(): (list(line.get_xdata()), list(line.get_ydata())) for line in ax.lines}


def drawn(ax):
    """A glyph that no font has is a warning, and so fails the test."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return ax


def test_the_impurity_curves_are_the_books():
    found = curves(drawn(plot.impurity()))
    for name, at_quarter in {"entropy (bits)": 0.811278, "Gini": 0.375, "error rate": 0.25}.items():
        assert np.interp([0, 0.25, 1], *found[name]) == pytest.approx([0, at_quarter, 0], abs=1e-6)


@pytest.mark.outside
def test_the_gain_curve_has_the_books_thresholds_and_its_chinese():
    found = curves(drawn(plot.gain_curve(fitted("watermelon-3.0", "id3"), MELONS, "密度")))
    assert len(found["each threshold"][0]) == 16
    assert found["best: 0.3815, gain 0.2624"] == ([0.3815], [pytest.approx(0.262, abs=1e-3)])


@pytest.mark.parametrize("values", [[date(2024, 3, d) for d in (1, 3, 5, 7)], [time(h) for h in (1, 3, 5, 7)]])
def test_the_gain_curve_takes_dates_and_times(values):
    table = {"x": values, "y": list("aabb")}
    ax = drawn(plot.gain_curve(penjing.fit(table, "y", algorithm="cart"), table, "x"))
    assert curves(ax)["each threshold"][1] == pytest.approx([1 / 6, 1 / 2, 1 / 6])


def test_the_pruning_path_shows_each_steps_score():
    _, ax = pyplot.subplots()
    assert plot.pruning_path(fitted("penguins", "rpart"), ax=ax) is ax
    leaves, accuracies = curves(ax)["training"]
    assert (leaves[0], leaves[-1]) == (1, 4)
    assert (accuracies[0], accuracies[-1]) == pytest.approx((152 / 344, 332 / 344))
    validated = curves(plot.pruning_path(fitted("concrete", "cart", prune="cv", max_depth=3)))
    assert validated["training"][1][0] == 0
    assert 0.4 < validated["cross-validated, ± one standard error"][1][-1] < validated["training"][1][-1]


def test_hostile_names_stay_text_in_a_chart():
    name = " ".join(HOSTILE) + " $"
    table = {name: [1, 2, 3, 4], "y": list("aabb")}
    ax = drawn(plot.gain_curve(penjing.fit(table, "y", algorithm="cart"), table, name))
    assert ax.get_xlabel() == f"threshold on {' '.join(HOSTILE.values())} $"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["密"], "Did you mean '密度'"),
        (["纹理"], "is a category"),
        (["密度", 99], "no node 99"),
        (["密度", 7], "cannot split"),
    ],
)
def test_a_gain_curve_that_cannot_be_drawn_says_why(arguments, message):
    with pytest.raises(penjing.Error, match=message):
        plot.gain_curve(fitted("watermelon-3.0", "id3"), MELONS, *arguments)
