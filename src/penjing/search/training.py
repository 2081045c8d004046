"""From examples and options to a finished tree: hold out, grow, prune."""

from dataclasses import replace

import numpy as np

from penjing.errors import Error, warn
from penjing.grow import recipes
from penjing.grow.choosing import least_weight_to_split
from penjing.grow.grower import grow
from penjing.grow.memory import MemorySource
from penjing.grow.recipes import Recipe
from penjing.options import Options
from penjing.prune.complexity import prune_by_alpha, prune_by_cp
from penjing.prune.pessimistic import prune_pessimistically
from penjing.prune.upwards import collapse, post_prune
from penjing.score.folds import held_out
from penjing.score.metrics import headline
from penjing.search.sizing import prune_by_cv
from penjing.search.weights import class_factors, cost_matrix
from penjing.tables.encoding import Encoder
from penjing.tables.examples import Examples
from penjing.threads import thread_count
from penjing.tree import routing
from penjing.tree.loss import Floats, Objective
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree


def validation_table(examples: Examples, options: Options) -> Examples | None:
    """The validation rows, if they are given as a table or as (table, target)."""
    given = options.validation
    if given is None or isinstance(given, float):
        return None
    table, target = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    weights = options.sample_weight if isinstance(options.sample_weight, str) else None
    encoder = Encoder(examples.schema, range(len(examples.schema.columns)), replace(options, sheet=None))
    return encoder.examples(table, target, weights, weights_if_there=True)


def _weighted(examples: Examples, factors: Floats | None, n_classes: int) -> Examples:
    """The rows as the tree weighs them. A class that it does not know is wrong whatever it does, and so has no say."""
    if n_classes and len(examples.schema.target.levels) > n_classes:
        examples = examples.take(examples.targets < n_classes)
    if factors is None:
        return examples
    weights = examples.weights * factors[examples.targets]
    return replace(examples, weights=weights).take(weights > 0)


def _warn_if_too_light(examples: Examples, recipe: Recipe) -> None:
    weight, least = examples.weights.sum(), least_weight_to_split(recipe, 0)
    if weight < least <= len(examples):
        warn(
            f"The {len(examples):,} rows weigh {weight:.4g} in all, and min_samples_split and min_samples_leaf count "
            "weight: "
            f"the root needs {least:.4g} to be split. Scale the weights up to average 1, or lower those limits."
        )


def _grown(source: MemorySource, recipe: Recipe, trace: Trace | None = None) -> Tree:
    tree = grow(source, recipe, trace)
    if recipe.manner.collapse_margin is not None:
        tree = collapse(tree, recipe.manner.collapse_margin, trace)
    return prune_by_alpha(tree, recipe.ccp_alpha, trace) if recipe.ccp_alpha else tree


def train(examples: Examples, options: Options, validation: Examples | None, trace: Trace | None = None) -> Tree:
    """Fit one tree. `validation` is the table, if one was given; a share is held out here."""
    schema = examples.schema
    recipe, n_classes = recipes.resolve(options, schema.regression), len(schema.target.levels)
    objective = Objective(recipe.criterion, n_classes, cost_matrix(schema, options), recipe.manner.slack)
    if isinstance(options.validation, float):
        held = held_out(examples, options.validation, recipe.random_state)
        examples, validation = examples.take(~held), examples.take(held)
    if recipe.manner.drops_blank_rows and np.isnan(examples.values[:, 0]).any():
        examples = examples.take(np.isnan(examples.values).sum(axis=1) < len(schema.columns))
        if not len(examples):
            raise Error("No row has a value in any of the columns to learn from.")
    factors = class_factors(examples, options)
    examples = _weighted(examples, factors, n_classes)
    judges = None if validation is None else _weighted(validation, factors, n_classes)
    if judges is not None and not len(judges):
        raise Error("No validation row has a class that training saw. Are the classes spelled the same way?")
    if options.min_weight_fraction_leaf:
        least = options.min_weight_fraction_leaf * float(examples.weights.sum())
        recipe = replace(recipe, min_samples_leaf=max(recipe.min_samples_leaf, least))
    _warn_if_too_light(examples, recipe)

    source = MemorySource(
        examples, recipe, objective, thread_count(options.n_jobs), judges if recipe.prune == "pre" else None
    )
    tree = _grown(source, recipe, trace)
    if recipe.prune == "cv":
        tree = prune_by_cv(tree, examples, recipe, lambda keep: _grown(source.subset(keep), recipe), trace)
    elif recipe.cp is not None:
        tree = prune_by_cp(tree, recipe.cp, trace)
    if recipe.prune == "pessimistic":
        tree = prune_pessimistically(tree, examples, recipe.confidence, trace)
    elif recipe.prune == "post" and judges is not None:
        tree = post_prune(tree, judges, recipe.prune_ties, trace)

    score = (
        None if validation is None else headline(validation, routing.answers(tree, validation.values, options.n_jobs))
    )
    weight = None if validation is None or score is None else float(validation.weights.sum())
    return tree.noting(settings=recipes.settings(recipe), validation_score=score, validation_weight=weight)
