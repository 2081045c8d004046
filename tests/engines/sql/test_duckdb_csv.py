"""DuckDB keeps the rows of a CSV file that the in-memory reader keeps."""

import gzip

import pytest
from engine_checks import (
    assert_read_alike,
    fit_with_warnings,
)
from helpers import DATA

import penjing


@pytest.mark.parametrize("path", sorted((DATA / "cases" / "files").iterdir()), ids=lambda path: path.name)
def test_untidy_files_are_read_as_in_memory(path):
    target = (DATA / "cases" / "files" / "clean.csv").read_text(encoding="utf-8").splitlines()[0].split(",")[-1]
    ours, theirs = assert_read_alike(path, target=target)
    assert len(ours) == len(theirs)


def test_totals_repeated_headers_and_rows_with_no_target_are_left_out(tmp_path):
    rows = [f"{'ab'[k % 2]},{k % 7},{['1.5', '2.5', 'NA', '', '4'][k % 5]}" for k in range(40)]
    (path := tmp_path / "t.csv").write_text("\n".join(["kind,n,y", *rows[:9], "kind,n,y", *rows[9:], "Total,99,77"]))
    ours, theirs = assert_read_alike(path, target="y")
    assert "totals row" in ours[0]
    assert ours[1] == theirs[1] == "16 rows with no value for the target 'y' are left out."
    assert_read_alike(path, target="y", skip_footer=5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n", "no rows"),
        ("x,y\n" + "1,a\n" * 900 + '"2,b\n3,a\n', "Row 902 .* opens a quote"),
        ("x,y\n" + "1,a\n" * 900 + "2,b,c\n", "Row 902 .* has 3 cells"),
    ],
    ids=["empty", "open-quote", "long-row"],
)
def test_a_broken_csv_file_loses_no_rows_in_silence(tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(penjing.Error, match=message):
        penjing.fit(path, "y", engine="duckdb")


@pytest.mark.parametrize(
    "top",
    [
        '"amount\n(EUR)",z,y\n',
        '"A title\n\non three lines"\n\nx,z,y\n',
        '\ufeff"a\nb","c\nd",y\n\n',
        'Sales of 5" disks\nx,z,y\n',
        'x in ",z,y\n',
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_no_row_is_lost_to_a_tall_header_or_to_a_file_named_otherwise_than_it_is_packed(tmp_path, top, end, pack):
    path = tmp_path / ("rows.csv.gz" if pack is bytes else "rows.csv")
    path.write_bytes(pack((top + "1,0,a\n2,0,a\n3,0,b\n4,0,b\n5,0,b\n").replace("\n", end).encode()))
    assert fit_with_warnings(path, target="y", engine="duckdb")[0].root.counts.tolist() == [2, 3]
