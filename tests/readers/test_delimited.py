import csv
import subprocess
import sys

import pytest
from table_files import fit

import penjing
from penjing.options import ReadingOptions
from penjing.readers import delimited
from penjing.readers.files import TableFile
from penjing.readers.header import ExpectedColumns

PYTHONS_LIMIT = 131_072
DOCUMENTED_LIMIT = 10_000_000


@pytest.fixture
def users_limit():
    """A limit of the user's own, which is shorter than the cells in these tests."""
    before = csv.field_size_limit(5)
    yield 5
    csv.field_size_limit(before)


def split(lines):
    return delimited.split(iter(lines), "the file", ReadingOptions(separator=","), ExpectedColumns())[1]


def test_the_first_read_in_a_process_leaves_pythons_field_size_limit_alone(write):
    path = write(f"x,y\n{'a' * (PYTHONS_LIMIT + 1)},a\nb,b\n")
    code = f"import csv, penjing; penjing.fit({str(path)!r}, 'y', algorithm='cart'); print(csv.field_size_limit())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{PYTHONS_LIMIT}\n"


def test_the_users_limit_neither_applies_nor_changes_even_while_a_line_is_being_read(users_limit):
    seen = set()

    def lines():
        for _ in range(300):
            # This is what another thread would see at this moment.
            seen.add(csv.field_size_limit())
            yield "a long cell,b\n"

    assert [cells for _, cells in split(lines())] == [["a long cell", "b"]] * 300
    assert seen == {users_limit}


def test_the_limit_is_unchanged_by_a_suspended_or_abandoned_reader_and_by_an_error(users_limit, write):
    chunks = TableFile(write("x,y\n" + "a long cell,b\n" * 500), ReadingOptions(), ExpectedColumns()).chunks(10)
    assert next(chunks).n_rows == 10
    assert csv.field_size_limit() == users_limit
    chunks.close()
    assert csv.field_size_limit() == users_limit
    with pytest.raises(penjing.Error, match="opens a quote"):
        fit(write('x,y\n1,a\n"2,b\n3,a\n'), "y")
    assert csv.field_size_limit() == users_limit
    with pytest.raises(csv.Error, match="field larger than field limit"):
        next(csv.reader(["a long cell"]))


def test_a_cell_may_be_as_long_as_the_documented_limit_and_no_longer():
    ((_, cells),) = split(["a" * DOCUMENTED_LIMIT + ",b\n"])
    assert list(map(len, cells)) == [DOCUMENTED_LIMIT, 1]
    with pytest.raises(penjing.Error, match=r"Row 2 of the file .* more than 10,000,000 characters"):
        list(split(["x,y\n", "a" * (DOCUMENTED_LIMIT + 1) + ",b\n"]))
