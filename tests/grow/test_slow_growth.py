"""Growth that will take far longer than the table's size suggests is warned of soon after it starts."""

import warnings

import numpy as np
import pytest

import penjing
from penjing.grow.grower import Grower

RNG = np.random.default_rng(0)
X = RNG.normal(size=(20_000, 20))
Y = X[:, :5].sum(axis=1) + RNG.normal(size=len(X)) > 0
HALF_BLANK = np.where(RNG.random(X.shape) < 0.5, np.nan, X)
CUSTOMERS = {"customer": [f"c{k // 3}" for k in range(len(X))]}


@pytest.mark.parametrize(
    ("table", "algorithm", "words", "latest_depth"),
    [(HALF_BLANK, "c45", "go down every branch", 30), (CUSTOMERS, "cart", "6,667 levels of column 'customer'", 100)],
    ids=["blanks", "levels"],
)
def test_slow_growth_is_warned_of_near_the_root(monkeypatch, table, algorithm, words, latest_depth):
    depths, select = [], Grower._select
    monkeypatch.setattr(Grower, "_select", lambda *given: depths.append(given[-1]) or select(*given))
    with warnings.catch_warnings(), pytest.raises(penjing.DataWarning, match=words):
        warnings.simplefilter("error")
        penjing.fit(table, Y, algorithm=algorithm)
    assert len(depths) <= latest_depth


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (HALF_BLANK, {"algorithm": "c45", "missing": "learned"}),
        (HALF_BLANK, {"algorithm": "c45", "max_depth": 10}),
        (np.where(RNG.random(X.shape) < 0.03, np.nan, X), {"algorithm": "c45"}),
        (CUSTOMERS, {"algorithm": "cart", "categorical_splits": "subset"}),
        (CUSTOMERS, {"algorithm": "cart", "max_depth": 150}),
    ],
)
def test_each_way_out_and_a_few_blanks_give_no_warning(table, options, recwarn):
    assert penjing.fit(table, Y, **options).n_leaves > 1
    assert not recwarn
