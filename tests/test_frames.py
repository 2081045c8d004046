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


@pytest.mark.parametrize(
    "make", [lambda f: f.to_numpy(), lambda f: f.to_numpy().tolist(), lambda f: f.to_numpy().astype(str)]
)
def test_unnamed_tables_are_matched_by_position(make):
    X, y = FRAME.drop(columns="species").fillna({"sex": "unknown"}), FRAME["species"]
    named, unnamed = penjing.fit(X, y, algorithm="cart"), penjing.fit(make(X), y, algorithm="cart")
    assert unnamed.root.column == "x3"
    assert (unnamed.apply(X) == named.apply(make(X))).all()


def test_positions_are_those_of_the_training_table_whatever_is_ignored():
    X = np.array([[9, 1.0, 5], [9, 2, 5]])
    tree = penjing.fit(X, ["a", "b"], algorithm="cart", features=[1, 2])
    assert tree.predict(X).tolist() == tree.predict(X[:, 1:]).tolist() == ["a", "b"]


def test_named_rows_may_come_in_any_order_with_extra_columns_and_without_unused_ones():
    tree = penjing.fit({"p": [0, 1], "q": [5, 5]}, ["a", "b"], algorithm="cart")
    assert tree.predict({"other": [[1], [2]], "p": [1, 0]}).tolist() == ["b", "a"]
    assert tree.predict({"p": 1}).tolist() == tree.predict(pd.Series({"p": 1, "q": 0})).tolist() == ["b"]
    assert tree.predict_proba({"p": []}).shape == (0, 2)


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


def test_a_date_threshold_is_a_date_and_a_moment_counts_as_its_day():
    tree = penjing.fit({"x": pd.to_datetime(pd.Series(DAYS))}, AB, algorithm="cart")
    assert tree.root.threshold == date(2021, 3, 4)
    assert tree.predict({"x": [datetime(2021, 3, 4, 23), "5 March 2021", "2021-03-04"]}).tolist() == ["a", "b", "a"]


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


@pytest.mark.parametrize(
    ("target", "classes"),
    [
        (["1", "2"] * 15, ["1", "2"]),
        ([True, False] * 15, [False, True]),
        ([0.0, 1.0] * 15, [0.0, 1.0]),
        (pd.array([3, 7] * 15, "Int64"), [3, 7]),
        ([i % 20 for i in range(30)], list(range(20))),
        ([i % 21 for i in range(30)], None),
        ([0.5, 1.0] * 15, None),
    ],
)
def test_the_target_decides_the_task_and_labels_keep_their_type(target, classes):
    tree = penjing.fit({"x": [0, 1] * 15}, target, algorithm="cart")
    assert repr(tree.classes) == repr(classes)
    assert ("regression" if classes is None else "classification") in str(tree)


@pytest.mark.parametrize("column", [pl.Series([1, 1, 2, 2, 2], dtype=pl.Int128), pa.array(AB, pa.string_view())])
def test_types_that_numpy_or_arrows_own_kernels_lack(column):
    assert penjing.fit({"x": column}, AB, algorithm="cart").predict({"x": column}).tolist() == AB


def test_a_target_that_is_still_in_the_frame_gets_a_warning():
    with pytest.warns(penjing.DataWarning, match="'species' is also a column.*`ignore`"):
        penjing.fit(FRAME, FRAME["species"], algorithm="cart")


def test_task_overrides_the_guess():
    assert penjing.fit({"x": [1, 1]}, [0, 1], task="regression").predict({"x": [1]}).tolist() == [0.5]
    assert penjing.fit({"x": [1, 2]}, [0.5, 1.5], task="classification").classes == [0.5, 1.5]


def test_a_code_that_a_frame_turned_into_a_number_still_finds_its_level():
    tree = penjing.fit({"code": ["007", "012", "A1"]}, ["a", "b", "c"], algorithm="id3")
    assert tree.predict(pd.DataFrame({"code": [12, 7]})).tolist() == ["b", "a"]
    assert tree.predict(pd.DataFrame({"code": [12.0, np.nan]})).tolist() == ["b", "a"]


def test_fitting_changes_nothing_that_it_is_given_and_keeps_no_hold_on_it():
    X = np.random.default_rng(0).normal(size=(50, 3))
    y, weights = X[:, 0] * 2, np.ones(50)
    for array in (X, y, weights):
        array.flags.writeable = False
    tree = penjing.fit(X[::-1, ::2], y[::-1], algorithm="cart", sample_weight=weights)
    assert shape(tree) == shape(penjing.fit(X[:, ::2].tolist(), y.tolist(), algorithm="cart"))


def test_words_that_are_ordered_only_by_their_spelling_are_warned_of():
    with pytest.warns(penjing.DataWarning, match="ordered by spelling: 'high', 'low', 'medium'"):
        penjing.fit({"x": ["low", "medium", "high"] * 2}, list("aabaab"), algorithm="cart", ordered="x")
