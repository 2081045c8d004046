"""Count rows at a tree's leaves inside an engine. This mirrors `analysis/tally.py`, and only sums come back."""

from dataclasses import replace

import numpy as np

from penjing.analysis.quantiles import MARKS, QUANTILES, between_marks
from penjing.analysis.ranking import RankedRows
from penjing.analysis.tally import Tally
from penjing.analysis.task_analysis import task_analysis
from penjing.arrays import Floats
from penjing.engines.sql.backend import Query, double_literal
from penjing.engines.sql.node_rows import SqlRows
from penjing.engines.sql.sql_metrics import encoded_expressions, proxy_answers
from penjing.engines.sql.task_sql import sql_for
from penjing.engines.sql.weighted_rows import WeightedRows
from penjing.kernels.records import UNSEEN
from penjing.tree.tree import Tree


def _visits(rows: SqlRows, tree: Tree) -> WeightedRows:
    """The rows with their leaf's position as `n`. A fractional row comes once for each leaf, with its share.

    `whole` is the weight of the whole row.
    """
    backend, expressions = rows.backend, encoded_expressions(tree, rows.backend.name)
    routed = rows.query.select(f"*, {expressions.whole_leaf} AS n")
    visits = routed.select("n, y, w, w AS whole", "WHERE n IS NOT NULL")
    if shares := expressions.leaf_shares:
        leaves = backend.upload({"leaf": np.array(list(shares))})
        share = f"CASE l.leaf {' '.join(f'WHEN {leaf} THEN {sql}' for leaf, sql in shares.items())} END"
        parts = routed.select(
            f"l.leaf AS n, y, w * ({share}) AS w, w AS whole", f"CROSS JOIN {leaves} l WHERE n IS NULL", leaves
        )
        parts = parts.select("*", "WHERE w > 0")
        visits = Query(f"({visits} UNION ALL {parts})", (visits, parts))
    return WeightedRows(backend, rows.schema, backend.materialize(visits), weighted=True)


def _missing_and_unseen(rows: SqlRows, tree: Tree) -> tuple[Floats, Floats]:
    if not (used := tree.used_columns):
        return np.empty(0), np.empty(0)
    tests = [f"x{j} IS NULL" for j in used]
    tests += [f"x{j} = {UNSEEN}" if tree.schema.columns[j].kind == "category" else "FALSE" for j in used]
    shares = ", ".join(f"sum(CASE WHEN {test} THEN w ELSE 0 END) / sum(w)" for test in tests)
    missing, unseen = np.array(rows.backend.fetch_rows(rows.query.select(shares)), float).reshape(2, -1)
    return missing, unseen


def _sums(visits: WeightedRows, tree: Tree) -> Floats:
    task_sql = sql_for(visits.schema.task)
    centres = task_sql.centres(tree.sums)
    if task_sql.centred:
        residuals = f"*, y - {visits.backend.element_at(centres, 'CAST(n AS INT)')} AS d"
        visits = replace(visits, query=visits.query.select(residuals))
    return task_sql.node_sums(visits, centres)


def _quantiles(visits: WeightedRows, n_nodes: int) -> Floats:
    by_target = visits.query.select("n, y, sum(w) AS w", "GROUP BY n, y")
    running = by_target.select(
        "n, y, sum(w) OVER (PARTITION BY n ORDER BY y) AS passed, sum(w) OVER (PARTITION BY n) AS total"
    )
    at_marks = ", ".join(f"min(CASE WHEN passed >= total * {double_literal(mark)} THEN y END)" for mark in MARKS)
    leaves, *targets = visits.backend.fetch_columns(running.select(f"n, {at_marks}", "GROUP BY n"))
    quantiles = np.full((n_nodes, len(QUANTILES)), np.nan)
    quantiles[leaves] = between_marks(np.array(targets, float).T)
    return quantiles


def tally_rows(rows: SqlRows, tree: Tree, *, have_targets: bool) -> Tally:
    """The tally of an encoded table."""
    visits = _visits(rows, tree)
    leaves, *sums = visits.aggregate("n, sum(w), sum(w * whole)", by="n")
    totals, squares = (tree.sum_over_leaves(np.bincount(leaves, each, len(tree)).astype(float)) for each in sums)
    tally = Tally(totals, rows.weighted, rows.row_weight(), *_missing_and_unseen(rows, tree))
    if tally.row_weight is not None:
        tally = replace(tally, row_weights=squares / np.where(totals > 0, totals, 1))
    if not have_targets:
        return tally
    tally = replace(tally, sums=_sums(visits, tree))
    if task_analysis(tree.task).has_quantiles:
        tally = replace(tally, quantiles=_quantiles(visits, len(tree)))
    if tree.task.has_event:
        proxies, answers = proxy_answers(rows, tree, probabilities=True)
        tally = replace(tally, ranked=RankedRows.of(tree, proxies.targets, proxies.weights, answers.outputs))
    return tally
