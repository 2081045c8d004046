import json
import pickle
import re

import pandas as pd
import pytest
from helpers import read_columns, run
from rich.cells import cell_len
from sklearn.pipeline import make_pipeline

import penjing
from penjing import datasets


def rows_of(table):
    cells = read_columns(table)
    return [list(cells), *([cell or "-" for cell in row] for row in zip(*cells.values(), strict=True))]


def test_watermelon_3_0_alpha_is_four_columns_of_3_0_and_gives_figure_4_10():
    whole, table = read_columns(datasets.load("watermelon-3.0")), datasets.load("watermelon-3.0-alpha")
    assert read_columns(table) == {name: whole[name] for name in ("编号", "密度", "含糖率", "好瓜")}
    nodes = penjing.fit(table, algorithm="id3").nodes
    assert [(node.column, node.threshold) for node in nodes if not node.is_leaf] == [
        (name, pytest.approx(printed, abs=0.00051))
        for name, printed in [("含糖率", 0.126), ("密度", 0.381), ("含糖率", 0.205), ("密度", 0.560)]
    ]


def test_play_tennis_has_quinlans_gains_and_tree():
    steps = penjing.steps("play-tennis", algorithm="id3")
    gains = {split["column"]: round(split["gain"], 3) for split in steps.to_dict()["nodes"][0]["candidates"]}
    assert gains == {"outlook": 0.247, "temperature": 0.029, "humidity": 0.152, "windy": 0.048}
    assert steps.tree.classes == ["yes", "no"]
    assert [(node.condition, node.column) for node in steps.tree.root.children] == [
        ("outlook = sunny", "humidity"),
        ("outlook = overcast", None),
        ("outlook = rainy", "windy"),
    ]


def test_a_short_table_prints_whole_and_aligned():
    table = datasets.load("watermelon-2.0-alpha")
    heading, rows = str(table).split("\n\n")
    assert heading.startswith("watermelon-2.0-alpha: 17 melons, with missing values\n")
    assert table.credit in heading
    assert [line.split() for line in rows.splitlines()] == rows_of(table)
    assert len({cell_len(line.rpartition(" ")[0]) for line in rows.splitlines()}) == 1
    assert str(table) == run("datasets", table.name).stdout.removesuffix("\n")


def test_a_long_table_prints_its_ends_and_its_length():
    table = datasets.load("penguins")
    *lines, count = str(table).split("\n\n")[1].splitlines()
    rows = rows_of(table)
    assert [line.split() for line in lines] == [*rows[:6], ["..."] * 7, *rows[-5:]]
    assert count == "These are the first and last 5 of 344 rows."


def test_a_notebook_shows_a_table():
    table = datasets.load("play-tennis")
    rows = re.findall("<tr>(.*)</tr>", table._repr_html_())
    assert [re.findall(">([^<]+)<", row) for row in rows] == rows_of(table)


@pytest.mark.parametrize("name", ["watermelon-3.0", "penguins", "loans-new"])
def test_json_has_every_row_and_stays_in_english(name):
    table, found = datasets.load(name), json.loads(run("datasets", name, "--json", "--lang", "zh").stdout)
    assert (found["name"], found["about"], found["credit"]) == (name, table.about, table.credit)
    expected = json.loads(pd.read_csv(table).to_json(orient="split"))
    assert (found["columns"], found["rows"]) == (expected["columns"], expected["data"])


def test_the_listing_and_a_table_are_described_in_chinese():
    for command in (["datasets"], ["datasets", "cats"]):
        assert "10 animals" in run(*command).stdout
        assert "10 animals" not in run(*command, "--lang", "zh").stdout


def test_a_misspelt_name_gets_a_suggestion():
    assert "Did you mean 'play-tennis'?" in run("datasets", "playtennis").stderr


def test_errors_and_estimators_do_not_print_the_rows():
    table = datasets.load("cats")
    for misuse in (penjing.load, penjing.plot.roc, lambda given: penjing.fit(table, max_depth=given)):
        with pytest.raises(penjing.Error, match="cats") as raised:
            misuse(table)
        assert "\n" not in str(raised.value)
    estimator = penjing.TreeClassifier(validation=table)
    assert repr(estimator) == "TreeClassifier(validation=datasets.load('cats'))"
    assert "datasets.load('cats')" in repr(make_pipeline(estimator))


def test_a_pickled_table_still_prints():
    table = datasets.load("cats")
    assert str(pickle.loads(pickle.dumps(table))) == str(table)
