from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import shape

import penjing

PENGUINS = penjing.datasets.load("penguins")
FRAME = pd.read_csv(PENGUINS)
AB = ["a", "a", "b", "b", "b"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: FRAME,
        lambda: FRAME.astype(object),
        lambda: FRAME.convert_dtypes(),
        lambda: FRAME.convert_dtypes(dtype_backend="pyarrow"),
        lambda: FRAME.astype({"island": "category", "sex": "category", "species": "category"}),
        lambda: pl.read_csv(PENGUINS.path),
        lambda: pl.scan_csv(PENGUINS.path),
        lambda: pl.read_csv(PENGUINS.path).cast({pl.String: pl.Categorical}),
        lambda: pa.Table.from_pandas(FRAME),
        lambda: pa.RecordBatch.from_pandas(FRAME),
        lambda: pa.Table.from_pandas(FRAME.astype({"island": "category", "sex": "category"})),
        lambda: FRAME.to_dict("list"),
        lambda: FRAME.to_dict("series"),
        lambda: FRAME.to_dict("records"),
        lambda: FRAME.to_records(index=False),
        lambda: list(FRAME.itertuples(index=False)),
    ],
)
def test_every_kind_of_table_gives_the_files_tree(make):
    expected, tree = penjing.fit(PENGUINS, algorithm="c45"), penjing.fit(make(), "species", algorithm="c45")
    assert str(tree) == str(expected)
    assert (tree.predict_proba(make()) == expected.predict_proba(PENGUINS)).all()


DAYS = [date(2021, 3, 1), date(2021, 3, 2), date(2021, 3, 7), date(2021, 3, 9), None]
MOMENTS = [datetime(2021, 3, 1, hour) for hour in (1, 2, 5, 9)] + [None]
ZONED = [m and m.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=8))) for m in MOMENTS]


@pytest.mark.parametrize(
    "library",
    [
        list,
        np.array,
        pd.Series,
        pd.array,
        pl.Series,
        pa.array,
        lambda c: pd.Series(c).convert_dtypes(dtype_backend="pyarrow"),
    ],
)
@pytest.mark.parametrize(
    ("cells", "condition"),
    [
        ([1, 2, 4, 5, None], "x <= 3"),
        ([Decimal("0.10"), Decimal("0.20"), Decimal("0.40"), Decimal("0.50"), None], "x <= 0.3"),
        ([False, False, True, True, None], "x = False"),
        (DAYS, "x <= 2021-03-04"),
        (MOMENTS, "x <= 2021-03-01 03:30:00"),
        (ZONED, "x <= 2021-03-01 03:30:00"),
        ([time(8), time(9), time(10), time(23), None], "x <= 09:30:00"),
        ([timedelta(seconds=s) for s in (1, 2, 4, 5)] + [None], "x <= 3"),
        (["007", "007", "12", "12", None], "x = 007"),
        (["NA", "NA", "?", "?", None], "x = ?"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_typed_columns_with_nulls(library, cells, condition, tmp_path):
    table = {"x": library(cells)}
    penjing.fit(table, AB, algorithm="cart").save(tmp_path / "m.json")
    tree = penjing.load(tmp_path / "m.json")
    assert tree.root.children[0].condition.removesuffix(" or missing") == condition
    assert tree.predict(table).tolist() == tree.predict({"x": cells}).tolist() == AB


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical(["S", "S", "M", "L", "L"], ["S", "M", "L"], ordered=True),
        pl.Series(["S", "S", "M", "L", "L"], dtype=pl.Enum(["S", "M", "L"])),
        pa.DictionaryArray.from_arrays([0, 0, 1, 2, 2], ["S", "M", "L"], ordered=True),
    ],
    ids=["pandas", "polars", "arrow"],
)
def test_a_declared_order_is_kept_for_levels_and_classes(column):
    assert penjing.fit({"x": column}, AB, algorithm="cart").root.children[1].condition == "x in {M, L}"
    assert penjing.fit({"x": [1, 2, 3, 4, 5]}, column).classes == ["S", "M", "L"]


@pytest.mark.parametrize("column", [pl.Series([1, 1, 2, 2, 2], dtype=pl.Int128), pa.array(AB, pa.string_view())])
def test_types_that_numpy_or_arrows_own_kernels_lack(column):
    assert penjing.fit({"x": column}, AB, algorithm="cart").predict({"x": column}).tolist() == AB


def test_fitting_changes_nothing_that_it_is_given_and_keeps_no_hold_on_it():
    X = np.random.default_rng(0).normal(size=(50, 3))
    y, weights = X[:, 0] * 2, np.ones(50)
    for array in (X, y, weights):
        array.flags.writeable = False
    tree = penjing.fit(X[::-1, ::2], y[::-1], algorithm="cart", sample_weight=weights)
    assert shape(tree) == shape(penjing.fit(X[:, ::2].tolist(), y.tolist(), algorithm="cart"))
