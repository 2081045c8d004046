import io
from datetime import date, time

import matplotlib
import numpy as np
import pytest
from helpers import quiet, read_columns
from matplotlib import dates, pyplot
from matplotlib.colors import to_hex

import penjing
from penjing import plot

matplotlib.use("agg")
pytestmark = quiet
MELONS = penjing.datasets.load("watermelon-3.0-alpha")
RANDOM = np.random.default_rng(0)
A, B = RANDOM.random((2, 200)).round(3)
NOISE = RANDOM.random(200)
CLASSES = {"a": A, "b": B, "y": np.where(A + B + NOISE > 1.9, "bad", "good")}


@pytest.fixture(autouse=True)
def close_figures():
    pyplot.close("all")
    yield
    pyplot.close("all")


def rendered(ax):
    """A glyph that no font has is a warning, and so fails the test."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=20)
    return ax


def rectangles(ax):
    """Each region's lowest and highest corner, and its colour."""
    areas = ax.collections[0]
    corners = np.array([path.vertices for path in areas.get_paths()])
    return corners.min(axis=1), corners.max(axis=1), list(map(to_hex, areas.get_facecolors()))


def segments(ax):
    return np.array(ax.collections[1].get_segments()).reshape(-1, 2, 2)


def points(ax):
    return [sorted(map(tuple, group.get_offsets().tolist())) for group in ax.collections[2:]]


def words(ax):
    return [text.get_text() for text in ax.texts]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_melons_boundary_is_the_books_figure_4_11():
    ax = plot.boundary(penjing.fit(MELONS, algorithm="id3"), MELONS)
    assert (ax.get_xlabel(), ax.get_ylabel(), legend(ax)) == ("密度", "含糖率", ["是", "否"])
    assert {tuple(map(tuple, ends)) for ends in segments(ax).clip(0, 1).tolist()} == {
        ((0.3815, 0.2045), (0.3815, 1)),
        ((0.3815, 0.126), (0.3815, 0.2045)),
        ((0.3815, 0.126), (0.56, 0.126)),
        ((0.56, 0.126), (0.56, 0.2045)),
        ((0.56, 0.2045), (1, 0.2045)),
    }
    cells = read_columns(MELONS)
    melons = list(zip(map(float, cells["密度"]), map(float, cells["含糖率"]), strict=True))
    assert points(ax) == [sorted(melons[:8]), sorted(melons[8:])]
    assert sorted(words(ax)) == sorted("是是否否否")


def banded():
    tree = penjing.fit(CLASSES, "y", algorithm="cart", max_depth=0).split(0, CLASSES, "a", threshold=[0.3, 0.6, 0.8])
    return tree.split(4, CLASSES, "b", threshold=[0.4, 0.7]), CLASSES


def with_blanks():
    table = CLASSES | {"a": np.where(NOISE > 0.85, np.nan, A)}
    return penjing.fit(table, "y", algorithm="cart", max_depth=4), table


def with_a_surrogate_on_a_third_column():
    table = {"a": A, "b": B, "y": (A > 0.5) & (B > 0.3)}
    tree = penjing.fit(table | {"other": A + NOISE / 2}, "y", algorithm="rpart")
    assert "other" in tree.to_text(details=True)
    return tree, table


def fitted(target, **options):
    table = {"a": A, "b": B, "y": target}
    return penjing.fit(table, "y", **{"algorithm": "cart", "max_depth": 4} | options), table


TREES = {
    "bands": banded,
    "many classes": lambda: fitted([f"class {int(5 * a)}{int(5 * b)}" for a, b in zip(A, B, strict=True)]),
    "regression": lambda: fitted(A * B + NOISE / 10),
    "rates": lambda: fitted((5 * A * B * NOISE).round(), criterion="poisson"),
    "cut-off": lambda: (fitted(CLASSES["y"], min_samples_leaf=15)[0].with_cutoff(0.1), CLASSES),
    "learned missing values": with_blanks,
    "surrogates": with_a_surrogate_on_a_third_column,
    "one column": lambda: fitted(A > 0.5),
    "no split": lambda: fitted(CLASSES["y"], max_depth=0),
}


@pytest.mark.parametrize("name", TREES)
def test_the_regions_and_the_boundary_agree_with_predict(name):
    tree, table = TREES[name]()
    ax = rendered(plot.boundary(tree, table, columns=("a", "b")))
    low, high, colours = rectangles(ax)
    probes = np.random.default_rng(1).random((4000, 2))
    unused = {"other": np.zeros(4000)}
    is_in = ((probes[:, None] > low) & (probes[:, None] < high)).all(axis=2)
    assert (is_in.sum(axis=1) == 1).all()
    pairs = set(zip(is_in.argmax(axis=1), tree.apply({"a": probes[:, 0], "b": probes[:, 1]} | unused), strict=True))
    assert len(pairs) == len({region for region, _ in pairs}) == len({leaf for _, leaf in pairs})
    picture = tree.to_svg(max_depth=10)
    assert all(f'fill="{colour}"' in picture for colour in colours)

    # Along any line across the plane, the prediction changes exactly where the line crosses the boundary.
    steps, ends = np.arange(0, 1, 0.00025) + 0.00001, np.sort(segments(ax), axis=1)
    for axis, (along, across) in enumerate(["ab", "ba"]):
        for level in probes[:15, 0]:
            answers = tree.predict({along: steps, across: np.full(len(steps), level)} | unused)
            crossed = ends[(ends[:, 0, 1 - axis] < level) & (level < ends[:, 1, 1 - axis]), 0, axis]
            assert sorted(crossed) == pytest.approx(steps[1:][answers[1:] != answers[:-1]], abs=0.00025)


def test_every_class_with_a_colour_has_its_own_marker():
    tree, table = TREES["many classes"]()
    ax = plot.boundary(tree, table)
    markers = [group.get_paths()[0].vertices.round(3).tobytes() for group in ax.collections[2:-1]]
    assert len(set(markers)) == len(markers) == 20
    assert legend(ax)[-1] == "5 other classes"
    assert sum(map(len, points(ax))) == 200


def test_a_regression_has_a_scale_on_which_the_rows_are_coloured_too():
    table = {"a": [1, 2, 3, 4], "b": [1, 1, 2, 1], "y": [10.0, 10.0, 30.0, 30.0]}
    ax = plot.boundary(penjing.fit(table, "y", algorithm="cart", task="regression"), table)
    (bar,) = ax.child_axes
    assert (bar.get_ylabel(), bar.get_ylim()) == ("y", (10, 30))
    regions = ax.collections[0].get_facecolors()
    on_white = regions[:, :3] * regions[:, 3:] + 1 - regions[:, 3:]
    assert ax.collections[2].get_facecolors()[:, :3] == pytest.approx(on_white.repeat(2, axis=0), abs=0.01)


def test_the_columns_are_by_default_those_that_the_tree_splits_on():
    table = {"colour": ["red", "blue"] * 100, "first": NOISE, "a": A, "b": B}

    def axes(target, features=None, **options):
        ax = plot.boundary(penjing.fit(table, target, algorithm="cart", features=features), table, target, **options)
        return ax.get_xlabel(), ax.get_ylabel()

    assert axes((A > 0.5) & (B > 0.5)) == ("a", "b")
    assert axes(B > 0.5) == ("first", "b")
    assert axes(B > 0.5, columns=["b", "a"]) == ("b", "a")
    assert axes(B > 0.5, features=["b"], columns=["a", "b"]) == ("a", "b")


def test_the_rows_that_are_not_drawn_are_counted():
    tree, _ = fitted(CLASSES["y"])
    table = {"a": [0.1, "?", 0.3, 0.4, 0.5], "b": [0.1, 0.2, np.nan, 0.4, np.inf], "y": ["bad"] * 3 + [None, "bad"]}
    ax = plot.boundary(tree, table, missing_values=["?"])
    assert points(ax) == [[(0.1, 0.1)], []]
    assert words(ax)[-1] == "3 rows with a missing value are not drawn.\n1 row with an infinite value is not drawn."


def test_a_large_table_is_sampled_and_need_not_have_the_target():
    tree, _ = fitted(CLASSES["y"])
    ax = plot.boundary(tree, dict(zip("ab", np.random.default_rng(2).random((2, 200_000)), strict=True)))
    assert [len(set(group)) for group in points(ax)] == [2000]
    assert words(ax)[-1] == "A random 2,000 of 200,000 rows are drawn."


def test_dates_and_times_are_on_axes_of_their_own_kind():
    table = {"day": [date(2024, 3, d) for d in (1, 3, 5, 7)], "hour": [time(h) for h in (6, 18, 6, 18)]}
    ax = rendered(plot.boundary(penjing.fit(table, list("aabb"), algorithm="cart"), table))
    assert dates.num2date(segments(ax)[0, 0, 0]).date() == date(2024, 3, 4)
    assert "12:00:00" in [label.get_text() for label in ax.get_yticklabels()]


def test_names_stay_text_and_given_axes_are_used():
    table = {"$x^$": [1, 2, 3, 4], "$\\y$": [1, 2, 1, 2], "$t_$": ["_a", "_a", "$b^$", "$b^$"]}
    _, given = pyplot.subplots()
    ax = rendered(plot.boundary(penjing.fit(table, "$t_$", algorithm="cart"), table, ax=given))
    assert ax is given
    assert (ax.get_ylabel(), sorted(legend(ax))) == ("$\\y$", ["$b^$", "_a"])


@pytest.mark.outside
def test_every_chinese_word_of_a_chart_has_a_font():
    tree = penjing.fit(MELONS, algorithm="id3").with_cutoff(0.5)
    rendered(plot.boundary(tree, MELONS, lang="zh"))
    rendered(plot.impurity(lang="zh"))
    rendered(plot.calibration(tree, lang="zh"))


@pytest.mark.parametrize(
    ("features", "columns", "message"),
    [
        (["a", "b", "c"], None, "splits on 3: 'a', 'b', 'c'. Fit a tree with `features` set to two of them"),
        (["a", "kind"], None, "splits on categories: 'kind'. Fit a tree with `features` set to two numeric"),
        (["a", "b"], ("a", "c"), "also splits on 'b', so 'a', 'c' alone .* Leave out `columns`"),
        (["a"], None, "fewer than two numeric columns. Name two of the table's in `columns`"),
        (["a"], ("a", "kind"), "Column 'kind' is a category"),
        (["a"], ("a", "kindd"), "No column named 'kindd' .* Did you mean 'kind'"),
        (["a", "b"], "a", "two different columns"),
        (["a", "b"], ("a", "a"), "two different columns"),
    ],
)
def test_what_cannot_be_drawn_is_refused(features, columns, message):
    table = CLASSES | {"c": NOISE, "kind": np.where(B > 0.5, "high", "low")}
    with pytest.raises(penjing.Error, match=message):
        plot.boundary(penjing.fit(table, "y", algorithm="cart", features=features), table, columns=columns)
    assert not pyplot.get_fignums()


def test_a_date_that_stands_for_never_is_drawn():
    table = {"day": [date(1, 1, 1), date(2020, 1, 1), date(9999, 12, 31)], "x": [1, 2, 3], "y": ["a", "a", "b"]}
    ax = rendered(plot.boundary(penjing.fit(table, "y", algorithm="cart"), table))
    assert [day.year for day in dates.num2date(ax.get_xlim())] == [1, 9999]
