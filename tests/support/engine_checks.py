"""Tables for the tests of DuckDB and Spark, and checks that their trees are the in-memory engine's."""

import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import shape

import penjing
from penjing.tree.saving import node_entries

EXACT = {"max_bins": 100_000}
DUCKDB = {"engine": "duckdb", "n_jobs": 1}
SMALL = {"algorithm": "cart", "max_depth": 2, "n_jobs": 1}


def mixed_frame(n_rows, seed):
    """A table with every kind of column, missing values, two targets and weights."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=n_rows).round(2),
            "count": rng.integers(0, 9, n_rows),
            "town": rng.choice(["Ely", "Rye", "O'Fallon", "上海", *(["new"] if seed else [])], n_rows),
            "paid": rng.random(n_rows) < 0.5,
            "day": (np.datetime64("2024-01-01") + rng.integers(0, 30, n_rows)).astype("M8[us]"),
            "seen": np.datetime64("1969-12-31", "us")
            + rng.integers(0, 40, n_rows) * np.timedelta64(3_600_000_001, "us"),
            "weight": rng.choice([0, 0.3, 1, 2.5], n_rows),
        }
    )
    signal = frame["size"] + frame["town"].isin(["Rye", "上海"]) + frame["paid"] + frame["count"] / 8
    signal += (frame["day"].dt.day > 12) * 1.0 + frame["seen"].dt.hour / 20 + rng.normal(0, 0.5, n_rows)
    frame["amount"], frame["grade"] = signal + 1e6, np.array(["low", "mid", "top"])[np.digitize(signal, [2, 3.2])]
    for name in ("size", "town", "day"):
        frame[name] = frame[name].mask(rng.random(n_rows) < 0.1)
    return frame


TRAINING, VALIDATION = mixed_frame(400, seed=0), mixed_frame(200, seed=1)


def columns_for(target, *, weighted=False):
    """The options that fit one of the targets of a `mixed_frame`."""
    ignore = {"amount", "grade", "weight"} - {target, "weight" if weighted else None}
    return {"target": target, "ignore": sorted(ignore), "sample_weight": "weight" if weighted else None}


def _rules(tree):
    def exact(split):
        return {key: value for key, value in split.items() if key not in ("gain", "intrinsic_value")}

    entries = node_entries(tree._tree)
    return [[exact(split) for split in (entry["split"], *entry["rivals"])] for entry in entries if "split" in entry]


def assert_same_tree(ours, theirs):
    """Check that two trees have the same columns, splits, rivals, sums, settings and validation score."""
    assert ours._tree.schema == theirs._tree.schema
    assert shape(ours) == shape(theirs)
    assert _rules(ours) == _rules(theirs)
    np.testing.assert_allclose(ours._tree.sums, theirs._tree.sums, rtol=1e-7, atol=1e-12)
    assert ours._tree.info.validation_score == pytest.approx(theirs._tree.info.validation_score)
    assert ours._tree.info.settings == theirs._tree.info.settings


def fit_with_warnings(table, **options):
    """A fit's tree and warnings."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        return penjing.fit(table, **SMALL | options), [str(warning.message) for warning in said]


def assert_read_alike(table, stored=None, **options):
    """Check that DuckDB fits on `stored`, or on `table`, as memory does on `table`. Return the warnings of each."""
    ours, our_warnings = fit_with_warnings(stored or table, engine="duckdb", **options, **EXACT)
    theirs, their_warnings = fit_with_warnings(table, **options)
    assert_same_tree(ours, theirs)
    return our_warnings, their_warnings


def flat(result):
    """The numbers in a nest of dicts and lists, in order."""
    if isinstance(result, dict | list):
        return [leaf for part in (result.values() if isinstance(result, dict) else result) for leaf in flat(part)]
    return [] if result is None or isinstance(result, str) else [result]


def assert_counted_alike(sent, target, missing, *, weighted):
    """Check that an engine gives the segments and the drift that memory does. `sent` moves a frame into it."""
    columns = columns_for(target, weighted=weighted)
    tree = penjing.fit(TRAINING, algorithm="cart", max_depth=3, missing=missing, **columns)
    weights, unlabelled = {"sample_weight": columns["sample_weight"]}, VALIDATION.drop(columns=target)
    for method, frame in ((tree.segments, VALIDATION), (tree.drift, unlabelled)):
        ours, theirs = method(sent(frame), **weights), method(frame, **weights)
        assert flat(ours.to_dict()) == pytest.approx(flat(theirs.to_dict()), rel=1e-9)
