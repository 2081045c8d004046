import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import fit, text_of, warned_once, warnings_of

from penjing.options import ReadingOptions
from penjing.readers import delimited
from penjing.readers.header import ExpectedColumns


def cells_of(text, separator=","):
    blocks = delimited.split(
        io.StringIO(text, newline=""), "f", ReadingOptions(separator=separator), ExpectedColumns()
    )[1]
    return [cells for block in blocks for _, cells in block.listed()]


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        (r'"he said \"no\"",1', ['he said "no"', "1"]),
        (r'"a \"b, c\" d",1', ['a "b, c" d', "1"]),
        (r'"24\"",1', ['24"', "1"]),
        (r'"a\",b",1', ['a",b', "1"]),
        (r'"C:\\ \"x\"",1', [r'C:\ "x"', "1"]),
        (r'"C:\dir\",1', ["C:\\dir\\", "1"]),
        (r'"C:\","D:\"', ["C:\\", "D:\\"]),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_standard_csv_makes_no_sense(line, cells):
    assert cells_of(f"x,y\n{line}\nlast,2\n") == [["x", "y"], cells, ["last", "2"]]


@given(
    st.lists(st.lists(st.text('a ,"\\\n', max_size=8), min_size=2, max_size=2), min_size=1, max_size=4), st.booleans()
)
def test_whatever_pythons_writer_writes_is_read_back(rows, quote_all):
    rows = [[cell.strip() for cell in row] for row in rows]
    text = text_of(rows, ["x", "y"], quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    assert warnings_of(cells_of, text)[0][1:] == rows


@pytest.mark.parametrize(
    "cell",
    [
        "Dear Sir, hello\nBye",
        "12 High St, Flat 2\nLeeds, UK\nN1",
        '{\n"a":1,\n"b":2}',
        "a\nb",
        "Hi\nIt is 1,200",
        "Hello,\nthanks",
    ],
)
def test_real_cells_of_several_lines_stay_whole(cell):
    assert cells_of(text_of([[cell, "a"], ["b", "c"]], ["x", "y"]))[1:] == [[cell, "a"], ["b", "c"]]


@pytest.mark.parametrize("separator", [",", ", ", "\t", ";"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("last", [["3", 'disc 12"', "a"], ["3", "disc", 'a"']], ids=["same column", "next column"])
def test_stray_quotes_that_swallow_rows_have_their_line_named(separator, ending, last):
    rows = [["n", "note", "y"], ["1", '"open', "a"], *[["2", "plain", "b"]] * 4, last, ["4", "end", "b"]]
    text = "".join(separator.join(row) + ending for row in rows)
    warned_once("Row 2 of f opens a quote", cells_of, text, separator[0])


def test_duckdb_finds_stray_quotes_below_the_rows_that_were_read_in_memory(write):
    path = write("x,n,y\n" + "p,1,a\nq,2,b\n" * 400 + '"r,1,a\ns,2,b\nt",1,a\n')
    warned_once("Row 802 of .* opens a quote", fit, path, "y", engine="duckdb")
    warned_once("Row 802 of .* opens a quote", fit, path, "y")


def test_a_run_of_spaces_and_tabs_is_one_separator_except_inside_quotes():
    text = '  x \t y  \r\n"New  York"\t\t1 \n\n   "" 2'
    assert cells_of(text, " ") == [["x", "y"], ["New  York", "1"], [], ["", "2"]]
