"""Let a person change a fitted tree: make a leaf, force a split, or have the learner finish below a node."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from penjing.errors import Error, listed, quoted, suggestion
from penjing.grow import recipes
from penjing.grow.memory import MemorySource
from penjing.options import Options, SteeringOptions, definitions
from penjing.prune.smoothing import smoothed
from penjing.search.forcing import forced_stump
from penjing.search.recounting import recounted
from penjing.search.revisiting import as_trained, batch_of, reaching, recipe_of, searchable, shares_at
from penjing.search.training import train, validation_table
from penjing.tables.examples import Examples
from penjing.threads import thread_count
from penjing.tree.loss import Floats
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree

_PRUNING = ("prune", "cp", "ccp_alpha", "effort", *recipes.PRUNING_OPTIONS)


def _edited(tree: Tree) -> Tree:
    """The tree without the scores of the tree that it was."""
    forced = frozenset(tree.ids[tree.forced].tolist())
    return tree.noting(path=(), validation_score=None, validation_weight=None, forced=forced)


def collapse(tree: Tree, node: int) -> Tree:
    """The tree with a node made a leaf."""
    return _edited(tree.cut(np.arange(len(tree)) == node))


def _grafted(tree: Tree, node: int, scion: Tree) -> Tree:
    """The tree with another in place of what lay below a node. New nodes get new ids, and NaN for any estimate due."""
    splits = Splits.join([tree.splits, scion.splits])
    first_child = np.concatenate([tree.first_child, scion.first_child + len(tree)])
    split_of = np.concatenate([tree.split_of, np.where(scion.is_leaf, -1, scion.split_of + len(tree.splits))])
    first_child[node], split_of[node] = first_child[len(tree)], split_of[len(tree)]
    ids = np.concatenate([tree.ids, tree.ids[[node]], tree.ids.max() + np.arange(1, len(scion))])
    forced = (tree.origin.forced - {int(tree.ids[node])}) | set(ids[len(tree) :][scion.forced].tolist())
    estimates = None
    if tree.estimates is not None or scion.estimates is not None:
        unknown = np.full(scion.outputs.shape, np.nan)
        estimates = np.concatenate([tree.outputs, unknown if scion.estimates is None else scion.estimates])
    joined = replace(tree.noting(forced=forced), splits=splits, ids=ids, estimates=estimates)
    return joined.relinked(first_child, split_of, np.concatenate([tree.sums, scion.sums]))


def _refreshed(tree: Tree, rows: Examples, stale: Callable[[Tree], Any]) -> Tree:
    """The tree with the rows' counts, and with whatever rests on those brought up to date."""
    source = MemorySource(rows, recipe_of(tree), tree.objective, thread_count(None))
    source.reused = True
    tree, changed = recounted(tree, source, stale(tree))
    if tree.estimates is not None:
        tree = smoothed(tree, min(1, float(rows.weights.mean())), ~changed & ~np.isnan(tree.estimates[:, 0]))
    return _edited(tree)


def _known_classes(tree: Tree, examples: Examples) -> Examples:
    if new := examples.schema.target.levels[tree.objective.n_classes :]:
        raise Error(f"The table has classes that the tree does not know: {listed(new)}. Leave them out, or fit again.")
    return as_trained(tree, examples)


def split(tree: Tree, node: int, examples: Examples, column: Any, threshold: Any, groups: Any) -> Tree:
    """The tree with a node split as asked, into leaves."""
    names = [known.name for known in tree.schema.columns]
    if not isinstance(column, str) or column not in names:
        raise Error(f"The tree has no column named {quoted(column)}. {suggestion(column, names)}")
    rows, recipe = _known_classes(tree, examples), recipe_of(tree)
    # A person's split is free of the size limits, and keeps its branches in the order that they gave.
    free = replace(
        recipe, min_samples_leaf=0, manner=replace(recipe.manner, side_share=0, charge_cuts=False, low_mean_first=False)
    )
    stump = forced_stump(batch_of(tree, rows, reaching(tree, rows, node), free), names.index(column), threshold, groups)
    return _refreshed(_grafted(tree, node, stump), rows, lambda grafted: grafted.ids == tree.ids[node])


def _options(tree: Tree, given: Mapping[str, Any]) -> Options:
    """The tree's own settings with some options laid over them. Naming an algorithm starts afresh."""
    given = {name: value for name, value in given.items() if value is not None}
    SteeringOptions.checked(given)
    saved = {name: value for name, value in tree.origin.settings.items() if name in definitions(SteeringOptions)}
    saved["algorithm"] = recipe_of(tree).algorithm
    resized = "max_leaf_nodes" in given and saved["algorithm"] == "auto"
    if "algorithm" in given:
        saved = {}
    elif resized or given.keys() & {"prune", "cp", "ccp_alpha"}:
        saved = {name: value for name, value in saved.items() if name not in _PRUNING}
    elif "validation" in given:
        saved.pop("cv", None)
    classes, costs = tree.schema.target.levels, tree.objective.costs
    named = (
        None
        if costs is None
        else {a: dict(zip(classes, row, strict=True)) for a, row in zip(classes, costs, strict=True)}
    )
    options = Options.checked({**saved, **given, "costs": named})
    recipes.check(options)
    if not isinstance(options.cv, int | None):
        raise Error("Below a node only some rows are left, so `cv` must be a number of folds here.")
    return options


def _at_node(options: Options, tree: Tree, node: int, leaves: int | None) -> Options:
    """Options for a tree that grows from a node, with the limits and prices that they set for the whole."""
    recipe = recipes.resolve(options, tree.schema.regression)
    masses = tree.objective.mass(tree.sums)
    return replace(
        options,
        max_depth=None if recipe.max_depth is None else max(0, recipe.max_depth - int(tree.depths[node])),
        max_leaf_nodes=leaves,
        cp=recipe.cp and recipe.cp * tree.risks[0] / (tree.risks[node] or 1),
        ccp_alpha=options.ccp_alpha and options.ccp_alpha * masses[0] / (masses[node] or 1),
        min_weight_fraction_leaf=(options.min_weight_fraction_leaf or 0) * tree.weights[0] / tree.weights[node],
    )


def _part(rows: Examples, shares: Floats) -> Examples:
    return replace(rows, weights=rows.weights * shares).take(shares > 0)


def regrow(tree: Tree, node: int, examples: Examples, given: Mapping[str, Any]) -> Tree:
    """The tree grown afresh below a node. Forced splits there stay, as do the splits that lead to them."""
    rows, options = _known_classes(tree, examples), _options(tree, given)
    reaching(tree, rows, node)
    judges = validation_table(examples, options)
    judges = None if judges is None else as_trained(tree, judges)
    kept = tree.forced.copy()
    for tier in reversed(list(tree.tiers())):
        kept[tree.parents[tier][kept[tier]]] = True
    tips, waiting = [], [node]
    while waiting:
        place = waiting.pop()
        if kept[place]:
            waiting += reversed(tree.children(place))
        else:
            tips.append(int(tree.ids[place]))
    bare = _refreshed(tree.cut(np.isin(tree.ids, tips)), rows, lambda _: None)
    places = np.flatnonzero(np.isin(bare.ids, tips) & (bare.weights > 0)).tolist()

    tree, criteria = bare, {bare.objective.criterion}
    for turn, place in enumerate(places):
        leaves = None
        if options.max_leaf_nodes is not None:
            # The leaves that are left go to the nodes by what each loses.
            spare = max(0, options.max_leaf_nodes - int(tree.is_leaf.sum()))
            leaves = 1 + round(spare * bare.risks[place] / (bare.risks[places[turn:]].sum() or 1))
        here = None if judges is None else _part(judges, shares_at(bare, judges, place))
        own = searchable(_part(rows, shares_at(bare, rows, place)))
        too_few = isinstance(options.validation, float) and not 0 < round(options.validation * len(own)) < len(own)
        if too_few or (here is not None and not len(here)):
            continue  # With no row to judge a split by, none is made.
        scion = train(own, _at_node(options, bare, place, leaves), here)
        if "algorithm" in given and not place:  # Nothing is left of the old tree, so its recipe goes too.
            tree = scion.noting(class_factors=tree.origin.class_factors)
            break
        tree = _grafted(tree, int(np.flatnonzero(tree.ids == bare.ids[place])[0]), scion)
        criteria.add(scion.objective.criterion)
    # Gains are kept in the tree's own criterion.
    return _refreshed(tree, rows, lambda grown: np.full(len(grown), len(criteria) > 1))
