"""What the tests of both engines share: a mixed table, and what makes an engine's tree the in-memory engine's."""

import numpy as np
import pandas as pd
import pytest
from helpers import shape

from penjing.tree.saving import node_entries

EXACT = {"max_bins": 100_000}


def mixed_frame(n_rows, seed, gaps=True):
    """Every kind of column, two targets, and weights."""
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
    for name in ("size", "town", "day") if gaps else ():
        frame[name] = frame[name].mask(rng.random(n_rows) < 0.1)
    return frame


def columns_for(target, weighted=False):
    ignore = {"amount", "grade", "weight"} - {target, "weight" if weighted else None}
    return {"target": target, "ignore": sorted(ignore), "sample_weight": "weight" if weighted else None}


def _rules(tree):
    def exact(split):
        return {key: value for key, value in split.items() if key not in ("gain", "intrinsic_value")}

    entries = node_entries(tree._tree)
    return [[exact(split) for split in (entry["split"], *entry["rivals"])] for entry in entries if "split" in entry]


def assert_same_tree(ours, theirs):
    """The same columns, splits, rivals and sums, and the same validation score."""
    assert ours._tree.schema == theirs._tree.schema
    assert shape(ours) == shape(theirs)
    assert _rules(ours) == _rules(theirs)
    np.testing.assert_allclose(ours._tree.sums, theirs._tree.sums, rtol=1e-7, atol=1e-12)
    assert ours._tree.origin.validation_score == pytest.approx(theirs._tree.origin.validation_score)
    assert ours._tree.origin.settings == theirs._tree.origin.settings


def flat(result):
    """The numbers in a nest of dicts and lists, in order."""
    if isinstance(result, dict | list):
        return [leaf for part in (result.values() if isinstance(result, dict) else result) for leaf in flat(part)]
    return [] if result is None or isinstance(result, str) else [result]
