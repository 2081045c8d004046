from itertools import pairwise

import pytest
from helpers import DATA, quiet, read_columns, read_json, saved

import penjing
from penjing import datasets, formulas

BOOK = read_json(DATA / "textbook.json")


def exact(entry):
    return pytest.approx(entry["exact"], abs=1e-12)


def melons(name):
    table = read_columns(datasets.load(f"watermelon-{name}"))
    return table, table["好瓜"]


def where(table, column, level):
    return {
        name: [cell for cell, v in zip(cells, table[column], strict=True) if v == level]
        for name, cells in table.items()
    }


def candidates_at(node):
    return {split["column"]: split for split in [node["split"], *node["rivals"]]}


def test_the_formulas_give_the_books_figures_for_watermelon_2():
    (table, good), book = melons("2.0"), BOOK["2.0"]
    assert formulas.entropy(good) == exact(book["entropy"])
    for level, entry in book["entropy_by_色泽"].items():
        assert formulas.entropy(where(table, "色泽", level)["好瓜"]) == exact(entry)
    for column, entry in book["gain_root"].items():
        assert formulas.gain(table[column], good) == exact(entry)
        assert formulas.intrinsic_value(table[column]) == exact(book["intrinsic_value"][column])
        assert formulas.gain_ratio(table[column], good) == exact(book["gain_ratio_root"][column])
    for column, entry in book["gini_index_root_multiway"].items():
        assert formulas.gini_index(table[column], good) == exact(entry)
    clear = where(table, "纹理", "清晰")
    for column, entry in book["gain_in_纹理=清晰"].items():
        assert formulas.gain(clear[column], clear["好瓜"]) == exact(entry)


def test_the_formulas_give_the_books_figures_with_missing_values():
    (table, good), book = melons("2.0-alpha"), BOOK["2.0-alpha"]
    for column, entry in book["gain_root"].items():
        assert formulas.gain(table[column], good) == exact(entry)
    known = [cell is not None for cell in table["色泽"]]
    assert formulas.entropy(good, weights=known) == exact(book["色泽_known_rows"]["entropy"])
    assert formulas.gain(table["色泽"], good, weights=known) == exact(book["色泽_known_rows"]["gain"])


def test_the_formulas_give_the_cat_figures():
    table, book = read_columns(datasets.load("cats")), BOOK["cats"]
    assert formulas.entropy(table["cat"]) == exact(book["entropy"])
    assert formulas.gini(table["cat"]) == 0.5
    for column, entry in book["gain_root"].items():
        assert formulas.gain(table[column], table["cat"]) == exact(entry)
    for threshold, entry in book["gain_weight_at_most"].items():
        assert formulas.gain(map(float, table["weight"]), table["cat"], threshold=float(threshold)) == exact(entry)


def test_zero_log_zero_is_zero():
    assert formulas.entropy(["a", "b"], weights=[3, 0]) == 0
    assert formulas.gain_ratio(["same", "same"], ["a", "b"]) == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: formulas.entropy([]),
        lambda: formulas.gain([1, 2], ["a"]),
        lambda: formulas.gini(["a"], weights=[-1]),
        lambda: formulas.gain(["x", "y"], ["a", "b"], threshold=1),
        lambda: formulas.entropy(3),
    ],
)
def test_the_formulas_refuse_bad_input(call):
    with pytest.raises(penjing.Error):
        call()


@pytest.mark.parametrize("name", ["2.0", "2.0-alpha"])
def test_the_grower_finds_the_books_gains(name, tmp_path):
    root = saved(penjing.fit(datasets.load(f"watermelon-{name}"), algorithm="id3"), tmp_path)["nodes"][0]
    assert len(candidates_at(root)) == 6
    for column, split in candidates_at(root).items():
        assert split["gain"] == pytest.approx(BOOK[name]["gain_root"][column]["exact"])


def test_the_grower_finds_the_books_intrinsic_values_and_gini_indices(tmp_path):
    table, book = datasets.load("watermelon-2.0"), BOOK["2.0"]
    for column, split in candidates_at(saved(penjing.fit(table, algorithm="c45"), tmp_path)["nodes"][0]).items():
        assert split["intrinsic_value"] == pytest.approx(book["intrinsic_value"][column]["exact"])
    by_gini = penjing.fit(table, algorithm="id3", criterion="gini")
    for column, split in candidates_at(saved(by_gini, tmp_path)["nodes"][0]).items():
        assert 144 / 289 - split["gain"] == pytest.approx(book["gini_index_root_multiway"][column]["exact"])


def test_the_grower_finds_the_cats_variance_reductions(tmp_path):
    tree = penjing.fit(datasets.load("cats"), "weight", ignore="cat", algorithm="cart")
    found = candidates_at(saved(tree, tmp_path)["nodes"][0])
    for column, entry in BOOK["cats"]["weight_as_target"]["variance_reduction"].items():
        assert found[column]["gain"] == pytest.approx(entry["population"])


@pytest.mark.parametrize("column", ["密度", "含糖率"])
def test_numeric_columns_are_cut_at_the_books_midpoints(column, tmp_path):
    (table, good), book = melons("3.0"), BOOK["3.0"][column]
    values = list(map(float, table[column]))
    assert formulas.gain(values, good, threshold=book["threshold"]["exact"]) == exact(book["gain"])
    tree = penjing.fit(datasets.load("watermelon-3.0"), algorithm="id3", features=[column])
    assert tree.root.threshold == book["threshold"]["exact"]
    assert saved(tree, tmp_path)["nodes"][0]["split"]["gain"] == pytest.approx(book["gain"]["exact"])
    cuts = [penjing.fit({"x": pair}, ["a", "b"], algorithm="id3").root.threshold for pair in pairwise(sorted(values))]
    assert cuts == book["candidate_thresholds"]


def assert_same(tree, book_root):
    pairs = [(tree.root, book_root)]
    for ours, book in pairs:
        assert (ours.column, ours.threshold, ours.prediction) == (
            book.get("attribute"),
            book.get("threshold"),
            book["class"],
        )
        assert ours.counts.tolist() == pytest.approx(book["counts"])
        if "values" in book:
            assert [child.condition for child in ours.children] == [f"{ours.column} = {v}" for v in book["values"]]
        pairs += zip(ours.children, book.get("children", []), strict=True)


def fit_figure(figure, **options):
    validation = None if figure["pruning"] == "none" else datasets.load("watermelon-2.0-validation")
    table = datasets.load(figure["file"].removesuffix(".csv"))
    return penjing.fit(table, algorithm="id3", prune=figure["pruning"], validation=validation, **options)


@pytest.mark.parametrize("number", BOOK["figures"])
def test_the_books_trees(number):
    figure = BOOK["figures"][number]
    tree = fit_figure(figure, features=figure["column_order"])
    assert_same(tree, figure["tree"])
    if "validation_accuracy" in figure:
        validation = datasets.load("watermelon-2.0-validation")
        assert tree.evaluate(validation).accuracy == exact(figure["validation_accuracy"])
        in_file_order, other = fit_figure(figure), figure["with_file_order_instead"]
        assert_same(in_file_order, other["tree"])
        assert in_file_order.evaluate(validation).accuracy == pytest.approx(other["validation_accuracy"])


def test_pruning_on_a_draw_too_turns_figure_4_7_into_4_6():
    figure = BOOK["figures"]["4.7"]
    assert_same(fit_figure(figure, features=figure["column_order"], prune_ties=True), BOOK["figures"]["4.6"]["tree"])


def test_a_row_with_no_value_is_shared_as_in_the_book():
    tree = penjing.fit(datasets.load("watermelon-2.0-alpha"), algorithm="id3")
    shares = BOOK["2.0-alpha"]["weight_of_rows_8_and_10_under_纹理"].values()
    for child, known, share in zip(tree.root.children, (7, 5, 3), shares, strict=True):
        assert (child.weight - known) / 2 == exact(share)


@quiet
def test_id3_falls_for_the_id_column_and_c45_does_not():
    table = datasets.load("watermelon-2.0")
    assert penjing.fit(table, algorithm="id3", categorical=["编号"]).root.column == "编号"
    assert penjing.fit(table, algorithm="c45", categorical=["编号"]).root.column == "纹理"


def test_the_built_in_melons_declare_the_books_orders():
    for name in filter(lambda name: name.startswith("watermelon"), datasets.names()):
        table = datasets.load(name)
        levels = {} if name == "watermelon-3.0-alpha" else BOOK["watermelon"]["levels"]
        assert {column: list(levels) for column, levels in table.levels.items()} == levels
        assert list(table.classes) == BOOK["watermelon"]["classes"]
    assert list(map(int, melons("2.0-train")[0]["编号"])) == BOOK["watermelon"]["train_ids"]
