"""Whole columns are parsed by their cells' shapes. The values that the cells were written from say what is right."""

import io
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import warnings_of

import penjing
from penjing.options import Options
from penjing.readers import arrow, text_cells
from penjing.readers.text_cells import TextCells
from penjing.tables.column_parsers import parse_cells
from penjing.tables.training_table import read_examples

N_ROWS = 20_000
RNG = np.random.default_rng(0)
CENTS = RNG.integers(-(10**8), 10**8, N_ROWS) // 10 ** RNG.integers(0, 3, N_ROWS)
SECONDS = RNG.integers(0, 2 * 10**9, N_ROWS)


def read(cells, **options):
    text = "x|y\n" + "".join(f"{cell}|{'ab'[k % 2]}\n" for k, cell in enumerate(cells))
    examples, _ = read_examples(io.StringIO(text), "y", Options(**options))
    return examples.schema.columns[0], examples.values[:, 0]


@pytest.mark.parametrize(
    ("written", "signs"),
    [
        (repr, ()),
        (lambda x: f" {x:.9e} ", ()),
        (lambda x: f"${x:,.2f}", ("thousands",)),
        (lambda x: f"({-x:.2f}%)" if x < 0 else f"+{x:.2f}%", ("percent",)),
        (lambda x: f"{x:,.2f} €".translate({ord(","): "\u00a0", ord("."): ","}), ()),
        (lambda x: f'="{x}"', ()),
        (lambda x: f"{x}".replace("7", "７"), ()),
    ],
)
def test_a_long_column_of_numbers_has_the_values_that_were_written(written, signs):
    numbers = np.where(np.arange(N_ROWS) % 9, CENTS / 100, np.nan)
    column, values = read(
        [written(x) if x == x else ["", "NA", "-"][k % 27 // 9] for k, x in enumerate(numbers.tolist())]
    )
    assert (column.kind, column.signs) == ("number", signs)
    np.testing.assert_array_equal(values, numbers)


@pytest.mark.parametrize(
    ("pattern", "kind", "unit"),
    [
        ("%Y-%m-%d", "date", 86_400),
        ("%d/%m/%Y", "date", 86_400),
        ("%a, %d %b %Y", "date", 86_400),
        ("%Y-%m-%dT%H:%M:%S.%f%z", "datetime", 1),
        ("%m/%d/%Y %I:%M %p", "datetime", 60),
        ("%Y年%m月%d日 %H时%M分%S秒", "datetime", 1),
        ("%H:%M:%S", "time", 1),
    ],
)
def test_a_long_column_of_moments_has_the_values_that_were_written(pattern, kind, unit):
    zone = timezone(timedelta(hours=-3.5 if "%z" in pattern else 0))
    column, values = read([datetime.fromtimestamp(second, zone).strftime(pattern) for second in SECONDS.tolist()])
    expected = {"date": SECONDS // unit, "datetime": SECONDS // unit * unit * 1e6, "time": SECONDS % 86_400 * 1e6}
    assert (column.kind, values.tolist()) == (kind, expected[kind].tolist())


def test_a_few_words_among_many_different_numbers_are_each_named_once_with_their_rows_counted():
    cells = [k / 7 for k in range(N_ROWS)] + ["oops", "late"] * 30
    with pytest.raises(penjing.Error, match=r"60 cells are not: 'oops', 'late'\. "):
        read(cells)
    (column, _), messages = warnings_of(read, [f"{k:05}" for k in range(N_ROWS)], categorical=["x"], features=["x"])
    assert (len(column.levels), messages) == (N_ROWS, [])


SHAPES = ["####-##-##", "#/#/##", "##.##.#### #:##:##,### pm", "#:##-##:##", "##feb####", "####-##-##T##:##+####"]
SHAPES += ["#,###", "-#.###,#e##", "(#'###)", "##.# %", "#e###", ".#", "inf", "1 ##,#", "￥#．#", "may may ####", ""]


@given(st.lists(st.sampled_from(SHAPES), min_size=1, max_size=3), st.integers(0, 2**32), st.data())
def test_any_digits_give_the_same_values_by_shape_as_one_at_a_time(shapes, seed, data):
    rng = np.random.default_rng(seed)
    cells = ["".join(rng.choice(list("000111223569")) if c == "#" else c for c in shape) for shape in shapes * 30]
    kind = data.draw(st.sampled_from(["number", "date", "datetime", "time"]))
    spelling = data.draw(st.sampled_from(".," if kind == "number" else ["dmy", "mdy", "ymd"]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_cells, "MIN_CELLS_OF_A_SHAPE", 2)
        by_shape = parse_cells(TextCells(arrow.from_texts(cells)), kind, spelling)
    np.testing.assert_array_equal(by_shape, parse_cells(cells, kind, spelling))


@pytest.mark.parametrize("utc", ["Z", " UTC", " GMT"])
@pytest.mark.parametrize(("other", "n_warnings"), [("+02:00", 0), ("", 1)])
def test_a_name_of_utc_is_a_zone(utc, other, n_warnings):
    (column, _), messages = warnings_of(read, [f"2022-01-01T10:00:00{utc}", f"2022-01-02T10:00:00{other}"])
    assert (column.signs, ["some without" in message for message in messages]) == (("zone",), [True] * n_warnings)
