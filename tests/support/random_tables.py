"""Small mixed tables that are full of ties, missing values and odd weights."""

from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import strategies as st

import penjing

seeds = st.integers(0, 2**32 - 1)


@dataclass
class Problem:
    columns: dict
    levels: dict
    target: list
    weights: list
    options: dict
    new_rows: dict

    @property
    def regression(self):
        return self.options["task"] == "regression"

    def fit(self, columns=None, target=None, **overrides):
        declared = {name: levels for name, levels in self.levels.items() if levels}
        options = {"levels": declared, "features": list(self.columns), "sample_weight": self.weights}
        return penjing.fit(columns or self.columns, target or self.target, **(options | self.options | overrides))

    def outputs(self, tree, rows=None):
        rows = rows or self.new_rows
        return tree.predict(rows)[:, None] if self.regression else tree.predict_proba(rows)

    def take(self, rows):
        columns = {name: [cells[i] for i in rows] for name, cells in self.columns.items()}
        target, weights = [self.target[i] for i in rows], [self.weights[i] for i in rows]
        return Problem(columns, self.levels, target, weights, self.options, self.new_rows)


def random_problem(seed, splits=("multiway", "one_vs_rest"), missing=("fractional", "learned"), limits=True):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def cells(pool, count, blank):
        return [None if rng.random() < blank else pick(*pool) for _ in range(count)]

    n_rows = int(rng.integers(2, 45))
    columns, levels, new_rows = {}, {}, {}
    for name in (f"c{j}" for j in range(rng.integers(1, 5))):
        levels[name] = list("abcde"[: rng.integers(1, 6)]) if rng.random() < 0.5 else None
        pool = levels[name] or (rng.integers(-40, 40, pick(1, 2, 4, 30)) / 4).tolist()
        columns[name] = cells(pool, n_rows, pick(0, 0, 0.15, 0.5, 0.9))
        new_rows[name] = cells([*pool, "new"] if levels[name] else (np.arange(-80, 80) / 8).tolist(), 20, 0.25)

    options = {"algorithm": "cart", "categorical_splits": pick(*splits), "missing": pick(*missing)}
    if rng.random() < 0.3:
        target = cells(pick([0.0, 1.0, 2.5], rng.normal(size=50).tolist()), n_rows, 0)
        options |= {"task": "regression", "criterion": "squared_error"}
    else:
        classes = list("pqrs"[: rng.integers(2, 5)])
        target = cells(classes, n_rows, 0)
        options |= {"task": "classification", "classes": classes, "criterion": pick("gini", "entropy", "gain_ratio")}
    stops = {"max_depth": pick(1, 3), "min_gain": 0.05, "min_samples_split": 6, "min_samples_leaf": pick(1, 2, 3.5)}
    options |= {name: value for name, value in stops.items() if limits and rng.random() < 0.2}
    weights = cells(pick([1.0], [1.0], [1.0, 2.0, 3.0], [0.1, 0.35, 1.0, 2.7]), n_rows, 0)
    return Problem(columns, levels, target, weights, options, new_rows)


def skewed(problem):
    """The problem with its numbers spread over four orders of size. They and their midpoints are still exact."""

    def stretched(columns):
        return {
            name: cells if problem.levels[name] else [None if x is None else x * max(1, abs(x)) ** 2 for x in cells]
            for name, cells in columns.items()
        }

    return replace(problem, columns=stretched(problem.columns), new_rows=stretched(problem.new_rows))


@contextmanager
def in_histograms(seed):
    """Search even the smallest tables through histograms, with bins, samples and pieces of work of random sizes."""
    rng = np.random.default_rng(seed + 1)
    choices = {
        "binned_table.MIN_ROWS": [0],
        "binned_table.MIN_CELLS_PER_SUM": [0, 0, 0.05],
        "binned_table.MIN_BIN_BITS": [4, 6],
        "binned_table.BINS_PER_ROOT": [0.1, 6, 300],
        "binned_table.ROWS_TO_SAMPLE": [1, 3, 2048],
        "bounded_search.SLOTS_AT_ONCE": [1, 1 << 19],
        "layout.MIN_ROWS_PER_VALUE": [5, 200],
        "memory_source.MAX_ENTRIES": [1, 1 << 23, 1 << 23],
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, values in choices.items():
            patch.setattr(f"penjing.engines.memory.{name}", values[rng.integers(len(values))])
        patch.setattr("penjing.threads.MIN_WORK_PER_THREAD", [1, 40_000, 40_000][rng.integers(3)])
        yield


AGES = {"age": [20, 25, 35, 40, 50, 60], "y": list("aabbaa")}


def any_problem(seed):
    if seed % 2:
        return random_problem(seed, ("one_vs_rest", "subset"), ("surrogate", "learned", "fractional"))
    return random_problem(seed)


def retraceable_problem(seed):
    """No surrogates: where they all fail, training and prediction may disagree on which branch is the heaviest."""
    return random_problem(seed, ("multiway", "one_vs_rest", "subset"))


def rows_of(columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
