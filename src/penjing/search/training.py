"""From rows and options to a finished tree, on any engine: hold out, grow, prune."""

from dataclasses import replace
from typing import Any

import numpy as np

from penjing.errors import Error, warn
from penjing.grow import recipes
from penjing.grow.choosing import least_weight_to_split
from penjing.grow.grower import grow
from penjing.grow.recipes import Recipe
from penjing.grow.source import Sample, Source
from penjing.options import Options
from penjing.prune.complexity import prune_by_alpha, prune_by_cp
from penjing.prune.pessimistic import prune_pessimistically
from penjing.prune.smoothing import smoothed
from penjing.prune.upwards import collapse, post_prune
from penjing.score.metrics import headline
from penjing.search.auto import Search
from penjing.search.samples import MemorySample, as_sample
from penjing.search.sizing import prune_by_cv, prune_on_held_out
from penjing.search.weights import class_factors, cost_matrix
from penjing.tables.encoding import Encoder
from penjing.tables.examples import Examples
from penjing.threads import thread_count
from penjing.tree.loss import Floats, Objective
from penjing.tree.schema import Schema
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree


def validation_parts(schema: Schema, options: Options) -> tuple[Encoder, Any, Any, str | None] | None:
    """If the validation rows are given as a table or as (table, target): their encoder, table, target and weights."""
    given = options.validation
    if given is None or isinstance(given, float):
        return None
    table, target = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    weights = options.sample_weight if isinstance(options.sample_weight, str) else None
    return Encoder(schema, range(len(schema.columns)), replace(options, sheet=None)), table, target, weights


def validation_table(examples: Examples, options: Options) -> Examples | None:
    """Those validation rows, in memory."""
    parts = validation_parts(examples.schema, options)
    return parts and Encoder.examples(*parts, weights_if_there=True)


def hold_out(sample: Sample, options: Options) -> tuple[Sample, Sample | None]:
    """The rows to grow on, and those that the options hold out of them."""
    share = options.validation
    if share is None and options.prune is None and options.cv is None and recipes.pruning_of(options) == "cv":
        share = sample.sizing_share
    if not isinstance(share, float):
        return sample, None
    kept, held = sample.hold_out(share, options.random_state)
    return sample.take(kept), sample.take(held)


def _without_blank_rows(sample: Sample) -> Sample:
    values = sample.in_memory().values
    if np.isnan(values[:, 0]).any():
        sample = sample.take(~np.isnan(values).all(axis=1))
    if not len(sample):
        raise Error("No row has a value in any of the columns to learn from.")
    return sample


def _weighted(sample: Sample, factors: Floats | None, n_classes: int) -> Sample:
    """The rows as the tree weighs them. A class that it does not know is wrong whatever it does, and so has no say."""
    n_unknown = len(sample.schema.target.levels) - n_classes
    if factors is None and not n_unknown:
        return sample
    return sample.weighted(np.pad(np.ones(n_classes) if factors is None else factors, (0, n_unknown)))


def _doubt_size_limits(sample: Sample, options: Options, recipe: Recipe) -> None:
    for name in ("min_samples_split", "min_samples_leaf"):
        if 0 < (limit := getattr(options, name) or 0) < 1 and sample.totals().sum() == len(sample):
            warn(f"{name}={limit:g} counts rows, so it stops nothing. For a share, set min_weight_fraction_leaf.")
    least = least_weight_to_split(recipe, 0)
    if least > 0 and (weight := sample.totals().sum()) < least <= len(sample):
        warn(
            f"The {len(sample):,} rows weigh {weight:.4g} in all, and min_samples_split and min_samples_leaf count "
            f"weight: the root needs {least:.4g} to be split. Scale the weights up to average 1, or lower those limits."
        )


def _grown(source: Source, recipe: Recipe, trace: Trace | None = None) -> Tree:
    tree = grow(source, recipe, trace)
    if recipe.manner.collapse_margin is not None:
        tree = collapse(tree, recipe.manner.collapse_margin, trace)
    return prune_by_alpha(tree, recipe.ccp_alpha, trace) if recipe.ccp_alpha else tree


def _greedy(
    sample: Sample, judges: Sample | None, recipe: Recipe, objective: Objective, threads: int, trace: Trace | None
) -> Tree:
    """One greedy tree, pruned as the recipe says."""
    source = sample.source(recipe, objective, threads, judges if recipe.prune == "pre" else None)
    tree = _grown(source, recipe, trace)
    if recipe.prune == "cv" and judges is not None:
        tree = prune_on_held_out(tree, judges, recipe, trace)
    elif recipe.prune == "cv":
        tree = prune_by_cv(tree, sample, recipe, lambda keep: _grown(source.subset(keep), recipe), trace)
    elif recipe.cp is not None:
        tree = prune_by_cp(tree, recipe.cp, trace)
    if recipe.prune == "pessimistic":
        tree = prune_pessimistically(tree, sample.in_memory(), recipe.confidence, trace)
    elif recipe.prune == "post" and judges is not None:
        tree = post_prune(tree, judges.node_losses(tree)[0], float(judges.totals().sum()), recipe.prune_ties, trace)
    return smoothed(tree, recipe.manner.one_row) if recipe.manner.smooths else tree


def train(
    rows: Sample | Examples, options: Options, validation: Sample | Examples | None, trace: Trace | None = None
) -> Tree:
    """Fit one tree. `validation` is the table, if one was given, on the same engine; a share is held out here."""
    sample, held = hold_out(as_sample(rows), options)
    held = held if validation is None else as_sample(validation)
    schema = sample.schema
    recipe, n_classes = recipes.resolve(options, schema.regression), len(schema.target.levels)
    objective = Objective(recipe.criterion, n_classes, cost_matrix(schema, options), recipe.manner.slack)
    if recipe.manner.drops_blank_rows:
        sample = _without_blank_rows(sample)
    factors = class_factors(sample, options)
    sample = _weighted(sample, factors, n_classes)
    judges = None if held is None else _weighted(held, factors, n_classes)
    if judges is not None and not len(judges):
        raise Error("No validation row has a class that training saw. Are the classes spelled the same way?")
    if options.min_weight_fraction_leaf:
        least = options.min_weight_fraction_leaf * float(sample.totals().sum())
        recipe = replace(recipe, min_samples_leaf=max(recipe.min_samples_leaf, least))
    _doubt_size_limits(sample, options, recipe)
    if recipe.manner.smooths:
        one_row = min(1, float(sample.totals().sum()) / len(sample))
        recipe = replace(recipe, manner=replace(recipe.manner, one_row=one_row))

    threads = thread_count(options.n_jobs)
    if recipe.effort and isinstance(sample, MemorySample):
        tree = Search(sample.examples, recipe, objective, threads).tree(judges)
    else:
        tree, recipe = _greedy(sample, judges, recipe, objective, threads, trace), replace(recipe, effort=0)

    score = None if held is None else headline(*held.answered(tree, options.n_jobs))
    weight = None if held is None or score is None else float(held.totals().sum())
    settings = {**recipes.settings(recipe if held is None else replace(recipe, cv=None)), **sample.settings}
    by_class = None if factors is None else tuple(factors.tolist())
    return tree.noting(settings=settings, validation_score=score, validation_weight=weight, class_factors=by_class)
