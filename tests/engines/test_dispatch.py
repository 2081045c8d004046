"""Options that an engine cannot serve are refused, with an alternative."""

import pytest
from engine_checks import DUCKDB

import penjing


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "j48"}, "Use algorithm='c45', or set engine='memory'"),
        ({"algorithm": "rpart"}, "Use algorithm='cart'"),
        ({"missing": "surrogate"}, "Use missing='learned'"),
        ({"prune": "pessimistic"}, "Use prune='post'"),
        ({"cv": [([0], [1])]}, "Give a number of folds"),
        ({"engine": "spark"}, "needs a Spark DataFrame"),
        ({"memory_limit": "plenty"}, "such as '2GB'"),
        ({"max_bins": 1}, "2 or more"),
    ],
)
def test_what_sums_cannot_do_is_refused_before_any_reading(options, message):
    with pytest.raises(penjing.Error, match=message):
        penjing.fit("not-there.parquet", "y", **DUCKDB | options)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"algorithm": "j48"}, ["algorithm", "engine"]),
        ({"prune": "pessimistic"}, ["prune", "validation", "engine"]),
        ({"effort": 2}, ["effort", "engine"]),
    ],
)
def test_a_refusal_carries_its_options_as_data(options, named):
    with pytest.raises(penjing.Error) as refused:
        penjing.fit("not-there.parquet", "y", **DUCKDB | options)
    assert refused.value.message.options == named
