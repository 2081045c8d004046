"""Open a user's table in an engine, to train a tree, to score one, or to count rows at its leaves.

A table that the engine cannot read in place is read in memory and uploaded.
"""

from typing import Any

from penjing import progress
from penjing.analysis.tally import Tally, are_training_rows
from penjing.engines.dispatch import connected, engine_for, rates_refusal
from penjing.engines.memory_guard import check_fits_in_memory
from penjing.engines.sql.backend import Backend
from penjing.engines.sql.bins import DEFAULT_BINS
from penjing.engines.sql.encoded_table import EncodedTable, prepared, upload_examples
from penjing.engines.sql.node_rows import SqlRows
from penjing.engines.sql.sql_data import SqlData
from penjing.engines.sql.sql_metrics import score_rows
from penjing.engines.sql.sql_reading import read_for_scoring, read_for_training, read_without_target
from penjing.engines.sql.sql_tally import tally_rows
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import EngineOptions, Options
from penjing.options.recipes import RECIPES
from penjing.readers.header import ExpectedColumns
from penjing.readers.raw import RawTable
from penjing.tables.encoder import Encoder
from penjing.tables.training_table import read_examples
from penjing.tasks import Scores
from penjing.tree.tree import Tree


def training_data(backend: Backend, table: Any, target: Any, options: Options) -> tuple[SqlData, RawTable]:
    """A table's binned rows in an engine, and a raw table that says how it was read."""
    progress.report(tr("reading"), 0)
    if stored := backend.open_table(table, options, ExpectedColumns.for_training(target)):
        encoded, head = prepared(backend, read_for_training(backend, stored, target, options)), stored.head
    else:
        check_fits_in_memory(table, options)
        examples, head = read_examples(table, target, options)
        encoded = upload_examples(backend, examples)
    progress.report(tr("binning"), 0)
    max_bins, rounded = options.max_bins or DEFAULT_BINS, RECIPES[options.algorithm].search.thresholds == "round"
    return SqlData.to_train_on(backend, encoded, max_bins, round_thresholds=rounded), head


def _scoring_table(
    backend: Backend, encoder: Encoder, table: Any, target: Any, sample_weight: Any, *, weights_if_there: bool
) -> EncodedTable:
    """Encode the rows to score a tree on. With `weights_if_there`, the table need not have the weights' column."""
    stored = backend.open_table(table, encoder.options, ExpectedColumns(encoder.expected_columns.names))
    if stored is None:
        examples = encoder.examples(table, target, sample_weight, weights_if_there=weights_if_there)
        return upload_examples(backend, examples)
    if weights_if_there and sample_weight not in stored.head.names:
        sample_weight = None
    return prepared(backend, read_for_scoring(backend, stored, encoder, target, sample_weight))


def validation_data(backend: Backend, encoder: Encoder, table: Any, target: Any, weights: str | None) -> SqlData:
    """A validation table's rows in an engine. They are weighted if the table has the column `weights`."""
    return SqlData.to_score_on(backend, _scoring_table(backend, encoder, table, target, weights, weights_if_there=True))


def score_tree(
    tree: Tree, table: Any, target: Any, sample_weight: Any, options: EngineOptions, *, weights_if_there: bool
) -> tuple[Scores, Scores, float | None, bool]:
    """A tree's metrics on a table, its baseline's, the `row_weight`, and whether the rows look like training's."""
    if tree.schema.is_rate:
        raise Error(rates_refusal())
    with connected(engine_for(table, options), table, options) as backend:
        encoder = Encoder(tree.schema, tree.used_columns, options)
        encoded = _scoring_table(backend, encoder, table, target, sample_weight, weights_if_there=weights_if_there)
        rows = SqlRows(backend, encoded.schema, encoded.query, encoded.weighted)
        scores, baseline = score_rows(rows, tree)
        is_training = are_training_rows(tree, scores.rows, lambda: tally_rows(rows, tree, have_targets=False))
        return scores, baseline, rows.row_weight(), is_training


def tally_table(
    tree: Tree, table: Any, target: Any, sample_weight: Any, options: EngineOptions, *, read_target: bool
) -> Tally | None:
    """Count a table at a tree's leaves, or return None if the engine cannot read it in place."""
    if tree.schema.is_rate and read_target:
        raise Error(rates_refusal())
    with connected(engine_for(table, options), table, options) as backend:
        encoder = Encoder(tree.schema, tree.used_columns, options)
        stored = backend.open_table(table, options, ExpectedColumns(encoder.expected_columns.names))
        if stored is None:
            return None
        if read_target:
            encoded = read_for_scoring(backend, stored, encoder, target, sample_weight)
        else:
            encoded = read_without_target(backend, stored, encoder, sample_weight)
        encoded = prepared(backend, encoded)
        rows = SqlRows(backend, encoded.schema, encoded.query, encoded.weighted)
        return tally_rows(rows, tree, have_targets=read_target)
