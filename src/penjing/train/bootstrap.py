"""Fit a tree again and again, each time on a bootstrap sample of the rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.engines.memory.memory_data import MemoryData
from penjing.messages import tr
from penjing.options import Options
from penjing.tables.examples import Examples
from penjing.train.pipeline import train
from penjing.tree.tree import Tree


def bootstrap_sample(examples: Examples, random: np.random.Generator) -> Examples:
    """Draw as many rows as there are, with replacement, and as many of each class.

    A row that is drawn twice gets twice the weight, and not a count of two. Folds then keep its copies together, and a
    tree is not tested on rows that it was grown on. For the same reason, a row of a table of counts gets as its count
    the expected number of different cases among its draws.
    """
    strata, drawn = examples.schema.task.strata(examples.targets), np.zeros(len(examples), np.intp)
    counts = np.ones(len(examples), np.intp) if examples.counts is None else examples.counts
    for stratum in np.unique(strata):
        own = counts[strata == stratum]
        drawn[strata == stratum] = random.multinomial(own.sum(), own / own.sum())
    distinct = (
        None if examples.counts is None else np.rint(counts * (1 - (1 - 1 / counts) ** drawn)).astype(np.intp).clip(1)
    )
    return replace(examples, weights=examples.weights / counts * drawn, counts=distinct).take(drawn > 0)


def refits(examples: Examples, options: Options, validation: MemoryData | None, count: int) -> Iterator[Tree]:
    """Fit so many trees. Each has a sample of its own, and a seed of its own for its folds and its search."""
    for repeat in progress.each(range(count), tr("sample")):
        random = np.random.default_rng([options.random_state, repeat])
        sample = MemoryData(bootstrap_sample(examples, random))
        yield train(sample, replace(options, random_state=int(random.integers(2**31))), validation, describe=False)
