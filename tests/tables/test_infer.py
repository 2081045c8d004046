import csv

import numpy as np
import pytest
from helpers import quiet
from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import CLEAN, ROWS, assert_like_clean, changed, clean_tree, fit, income, text_of

import penjing


def test_the_clean_file_is_read_as_its_notes_say():
    columns = {column.name: column for column in clean_tree()._tree.schema.columns}
    assert [column.kind for column in columns.values()] == ["category", "category", "number", "date", "category"]
    assert columns["code"].levels == ("007", "012", "340")
    assert "None" in columns["plan"].levels


def test_a_few_words_among_numbers_need_an_option_which_the_tree_remembers(write):
    path = write(text_of(changed("income", lambda cell: cell or "refused")))
    with pytest.raises(penjing.Error, match=r"'income'.*5 cells.*'refused'.*missing_values.*`categorical`"):
        fit(path)
    assert_like_clean(path, missing_values=["refused"])
    assert fit(path, missing_values="refused").apply(path).tolist() == clean_tree().apply(CLEAN).tolist()
    assert_like_clean(write(text_of(changed("income", lambda cell: cell or "-999.0"))), missing_values=[-999])


def test_a_few_numbers_and_a_word_are_an_ordinary_category(write):
    tree = fit(write("doors,y\n" + "2,a\n4,a\n5more,b\n" * 5), "y")
    assert tree.root.children[0].condition == "doors = 5more"


def test_two_spellings_in_one_column_are_refused(write):
    rows = [*income("{:.2f}".format)[:30], *income(lambda x: f"{x:.2f}".replace(".", ","))[30:]]
    with pytest.raises(penjing.Error, match="'income' spells its numbers in two ways"):
        fit(write(text_of(rows)))


def test_levels_that_differ_in_case_get_a_warning_and_can_be_merged(write):
    path = write(text_of([[row[0].upper(), *row[1:]] if i == 2 else row for i, row in enumerate(ROWS)]))
    with pytest.warns(penjing.DataWarning, match=r"'region'.*'ORLÉANS', 'Orléans'.*ignore_case"):
        fit(path)
    assert_like_clean(path, ignore_case=True)


def test_a_dot_among_a_few_numbers_is_missing_and_none_is_a_level(write):
    assert fit(write("x,y\n1,a\n2,b\n.,b\n"), "y").root.threshold == 1.5
    assert fit(write("x,y\n1,a\n2,a\nNone,b\n"), "y").root.children[0].condition == "x = None"


def test_words_that_are_ordered_only_by_their_spelling_are_warned_of():
    with pytest.warns(penjing.DataWarning, match="ordered by spelling: 'high', 'low', 'medium'"):
        penjing.fit({"x": ["low", "medium", "high"] * 2}, list("aabaab"), algorithm="cart", ordered="x")


CELLS = st.one_of(
    st.sampled_from(
        [
            "",
            "NA",
            "-",
            "None",
            "007",
            "1,234",
            "1.234",
            "03/04/2021",
            "13/04/2021",
            "25:61",
            "10:30",
            "1e999",
            "Total",
            "²",
            "٣",
        ]
    ),
    st.text('0123456789.,-+eE/: %$()"TZ\n', max_size=12),
    st.text(max_size=4),
    st.floats().map(repr),
    st.datetimes().map(str),
)


@quiet
@settings(max_examples=4 * settings().max_examples)
@given(columns=st.lists(st.lists(CELLS, min_size=1, max_size=14), min_size=2, max_size=2), as_file=st.booleans())
def test_any_text_gives_our_own_error_or_a_tree_that_reads_its_rows_back(columns, as_file, tmp_path_factory):
    rows = [["r", *cells] for cells in zip(columns[0], columns[1] * 14, strict=False)]
    table = {"k": ["r"] * len(rows), "x": [row[1] for row in rows], "y": [row[2] for row in rows]}
    if as_file:
        table = tmp_path_factory.getbasetemp() / "fuzzed.csv"
        table.write_text(text_of(rows, ["k", "x", "y"], quoting=csv.QUOTE_ALL), encoding="utf-8", newline="")
    for target in (np.arange(len(rows)) + 0.5, "y"):
        try:
            tree = penjing.fit(table, target, algorithm="cart", features=["x"])
        except penjing.Error:
            continue
        assert str(tree)
        if not isinstance(target, str):
            leaves, counts = np.unique(tree.apply(table), return_counts=True)
            assert [tree.node(leaf).weight for leaf in leaves] == counts.tolist()
