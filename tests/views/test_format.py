import numpy as np
import pytest
from helpers import quiet

import penjing
from penjing.views.format import percent, width

pytestmark = quiet


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0.0%"),
        (1e-12, "0.0%"),
        (0.0004, "<0.1%"),
        (0.05247, "5.2%"),
        (0.997, "99.7%"),
        (0.9996, ">99.9%"),
        (1 - 1e-12, "100.0%"),
        (1, "100.0%"),
    ],
)
def test_a_share_is_rounded_once_and_reads_as_none_or_all_only_if_it_is(share, text):
    assert percent(share) == text


def test_more_decimals_move_the_limits():
    assert [percent(share, decimals=2) for share in (0.00001, 0.9996, 0.99999)] == ["<0.01%", "99.96%", ">99.99%"]


def test_997_of_1000_reads_the_same_in_every_view():
    table = {"x": np.repeat([0, 1], 1000), "y": ["a"] * 997 + ["b"] * 1003}
    tree = penjing.fit(table, "y", algorithm="cart")
    validation = {"x": [0] * 1000, "y": ["a"] * 997 + ["b"] * 3}
    steps = [penjing.steps(table, "y", prune="pre", validation=validation, lang=lang) for lang in ("en", "zh")]
    for view in (tree, tree.rules(), *steps):
        assert "99.7%" in str(view)


@pytest.mark.parametrize(("text", "cells"), [("abc", 3), ("西瓜", 4), ("e\u0301", 1)])
def test_width_counts_wide_characters_twice_and_combining_marks_not_at_all(text, cells):
    assert width(text) == cells


def test_conditions_that_programs_read_have_no_thousands_separators():
    table = {"pay": [50_000, 55_000], "y": ["a", "b"]}
    tree = penjing.fit(table, "y", algorithm="cart")
    printed = [tree.rules(), tree.segments(), tree.drift(table), tree.rivals(0), tree.explain({"pay": 1})]
    assert all("pay <= 52,500" in str(result) for result in printed)
    for result in (*printed, penjing.steps(table, "y", algorithm="cart")):
        assert "pay <= 52500" in str(result.to_dict()) and "52,500" not in str(result.to_dict())
