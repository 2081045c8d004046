"""A column with many values is cut at round numbers near its quantiles."""

import numpy as np
import pandas as pd
import pytest
from engine_checks import assert_same_tree
from helpers import nodes_of

import penjing
from penjing.kernels.thresholds import roundest


def test_quantile_cuts_are_named_and_send_rows_where_the_counts_say(connection, long_frame, tmp_path):
    options = {"algorithm": "cart", "max_depth": 6, "n_jobs": 1}
    tree = penjing.fit(connection.from_df(long_frame), "y", max_bins=16, **options)
    tree.save(tmp_path / "tree.json")
    assert "more than 16 values: even, skewed, rare, day" in str(penjing.load(tmp_path / "tree.json"))
    reached = pd.Series(tree.apply(long_frame)).value_counts().to_dict()
    assert reached == {node.id: node.weight for node in nodes_of(tree) if node.is_leaf}
    assert 5 < len({node.threshold for node in nodes_of(tree) if node.column == "even"}) <= 15
    exact = penjing.fit(long_frame, "y", **options)
    assert (
        np.mean(tree.predict(long_frame) == long_frame["y"])
        > np.mean(exact.predict(long_frame) == long_frame["y"]) - 0.02
    )
    assert_same_tree(penjing.fit(connection.from_df(long_frame.iloc[::-1].copy()), "y", max_bins=16, **options), tree)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (0.1234, 0.1391, 0.13),
        (-3, 2, 0),
        (-27.5, -11, -20),
        (199, 200, 199),
        (1, np.inf, 1),
        (0.1, np.nextafter(0.1, 1), 0.1),
    ],
)
def test_a_cut_is_the_roundest_number_in_its_gap(low, high, cut):
    assert roundest(low, high, low) == cut
