"""Tables with a rare event, and a way to count them at a tree's leaves that shares no code with penjing's."""

import numpy as np
import pandas as pd
import pytest

import penjing

FEATURES = ["x", "z"]
WEIGHTINGS = pytest.mark.parametrize("weights", ["one", "count", "weight"])
ROUTINGS = pytest.mark.parametrize("missing", ["learned", "fractional"])


def risk_frame(n_rows, seed, *, shift=0.0):
    """Two features with gaps; a rare event, three grades and an amount to predict; and three kinds of weight."""
    rng = np.random.default_rng(seed)
    x, z = rng.normal(shift, 1, n_rows).round(2), rng.integers(0, 10, n_rows).astype(float)
    signal = x + z / 4 + rng.logistic(size=n_rows)
    return pd.DataFrame(
        {
            "x": np.where(rng.random(n_rows) < 0.15, np.nan, x),
            "z": np.where(rng.random(n_rows) < 0.1, np.nan, z),
            "outcome": np.where(signal > 3.5, "bad", "good"),
            "grade": np.array(["a", "b", "c"])[np.digitize(signal, [1, 3])],
            "amount": (1000 * np.exp(signal / 3)).round(),
            "one": 1,
            "count": rng.integers(1, 5, n_rows),
            "weight": rng.choice([0.25, 1.5, 2.75], n_rows),
        }
    )


TRAINING, LATER = risk_frame(900, seed=0), risk_frame(600, seed=1, shift=0.4)


def risk_tree(target="outcome", missing="learned", weights="one", **options):
    options = {"algorithm": "cart", "max_depth": 3, "min_samples_leaf": 30} | options
    return penjing.fit(TRAINING, target, features=FEATURES, missing=missing, sample_weight=weights, **options)


def _fractional_visits(node, row, share):
    if node.is_leaf:
        return [(node.id, share)]
    if not np.isnan(row[node.column]):
        return _fractional_visits(node.children[int(row[node.column] > node.threshold)], row, share)
    return [
        visit for child in node.children for visit in _fractional_visits(child, row, share * child.weight / node.weight)
    ]


def visits(tree, frame, missing, weights):
    """The frame with each row's leaf as `node` and its weight as `w`. A fractional row comes once for each leaf."""
    if missing != "fractional":
        return frame.assign(node=tree.apply(frame), w=frame[weights].astype(float))
    return pd.DataFrame(
        row | {"node": node, "w": share * row[weights]}
        for row in frame.to_dict("records")
        for node, share in _fractional_visits(tree.root, row, 1.0)
    )
