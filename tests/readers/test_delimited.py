"""The splitting of delimited text. Python's `csv` module says what the rows are."""

import csv
import io
import subprocess
import sys

import pytest
from helpers import quiet
from hypothesis import given
from hypothesis import strategies as st
from table_files import fit, warnings_of

import penjing
from penjing.options import ReadingOptions
from penjing.readers import delimited, splitting
from penjing.readers.files import TableFile
from penjing.readers.header import ExpectedColumns

DOCUMENTED_LIMIT = 10_000_000


def rows_of(text, separator=","):
    file, options = io.StringIO(text, newline=""), ReadingOptions(separator=separator)
    return [row for block in delimited.split(file, "the file", options, ExpectedColumns())[1] for row in block.listed()]


@quiet
@given(
    st.lists(st.lists(st.text('a1é,；"\x1f\r\n', max_size=4), max_size=4), min_size=1, max_size=12),
    st.sampled_from(",\t；"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([1, 9, 1000]),
)
def test_rows_of_any_widths_and_heights_keep_their_cells_and_lines_however_the_blocks_fall(rows, separator, end, size):
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(newline=""), delimiter=separator).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + end)
    heights = [len(io.StringIO(line, newline="").readlines()) for line in lines]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "MAX_BLOCK_CHARACTERS", size)
        assert rows_of("".join(lines), separator) == [(1 + sum(heights[:k]), row) for k, row in enumerate(rows)]


def test_a_cell_may_be_as_long_as_the_documented_limit_and_no_longer():
    ((_, cells),) = rows_of("é" * DOCUMENTED_LIMIT + ",b\n")
    assert list(map(len, cells)) == [DOCUMENTED_LIMIT, 1]
    with pytest.raises(penjing.Error, match=r"Row 2 of the file .* more than 10,000,000 characters"):
        rows_of("x,y\n" + "a" * (DOCUMENTED_LIMIT + 1) + ",b\n")


def test_a_quote_that_is_never_closed_is_refused_before_the_end_of_a_long_file(monkeypatch):
    monkeypatch.setattr("penjing.limits.CELL_CHARACTERS", 1000)
    monkeypatch.setattr(splitting, "MAX_BLOCK_CHARACTERS", 500)
    file = io.StringIO('x,y\n1,a\n"2,b\n' + "3,a\n" * 10_000, newline="")
    with pytest.raises(penjing.Error, match="Row 3 of f opens a quote"):
        list(delimited.split(file, "f", ReadingOptions(), ExpectedColumns())[1])
    assert file.tell() < 3000


@pytest.mark.parametrize("chunk_rows", [None, 7, 400])
def test_untidy_rows_are_treated_alike_in_chunks_of_any_size(write, monkeypatch, chunk_rows):
    monkeypatch.setattr(splitting, "MAX_BLOCK_CHARACTERS", 300)
    odd = {5: "", 6: ",,", 7: "x,n,y", 8: "short,1", 9: "long,2,b,"}
    lines = [odd.get(k % 10, f"r{k},{k},a") for k in range(1000)]
    file = TableFile(write("\n".join(["x,n,y", *lines, "Total,9,"])), ReadingOptions(), ExpectedColumns())
    chunks, messages = warnings_of(list, file.chunks(chunk_rows))
    kept = [k for k in range(1000) if k % 10 not in (5, 6, 7)]
    assert [number for chunk in chunks for number in chunk.row_numbers] == [k + 2 for k in kept]
    assert [x for chunk in chunks for x in chunk.written(0).to_pylist()] == [lines[k].split(",")[0] for k in kept]
    assert ["totals row" in messages[0], "Row 10 " in messages[1], "(100 such in all)" in messages[1]] == [True] * 3
    assert len(messages) == 2


def test_a_row_far_wider_than_the_header_is_refused(write):
    with pytest.raises(penjing.Error, match=r"Row 502 .* has 3001 cells"):
        fit(write("x,y\n" + "1,a\n2,b\n" * 250 + "1," * 3000 + "1\n" + "1,a\n" * 50), "y")


def test_reading_and_writing_files_does_not_load_pandas(tmp_path):
    """pyarrow loads it for some calls, which would add a third of a second to every command."""
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f'"{k:,}.5",{k // 10_000}\n' for k in range(20_000)))
    code = """if True:
        import sys, duckdb
        from penjing.cli import app
        duckdb.sql("FROM 't.csv'").write_parquet("t.parquet")
        app("fit t.csv -t y --algorithm cart -o m.json".split(), standalone_mode=False)
        for name in ("t.csv", "t.parquet"):
            app(["predict", "m.json", name, "--proba", "-o", "out.csv"], standalone_mode=False)
        print("pandas" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).endswith("False\n")


def test_rows_of_hundreds_of_widths_are_split_in_a_few_groups():
    text = "".join("1," * width + "1\n" for width in range(500))
    (block,) = delimited.split(io.StringIO(text), "f", ReadingOptions(separator=","), ExpectedColumns())[1]
    assert [cells for _, cells in block.listed()] == [["1"] * (width + 1) for width in range(500)]
    assert len(block.groups) < 15


@pytest.mark.parametrize("last", ['1,"a', '1,2,"a'])
def test_a_last_line_with_an_open_quote_and_no_line_break_gains_none(last):
    assert rows_of(f"x,y\n1,b\n{last}")[-1] == (3, next(csv.reader([last])))
