"""Open the training table, and the validation table if there is one, in the engine that will train on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from penjing.engines import dispatch
from penjing.engines.memory.memory_data import MemoryData
from penjing.engines.memory_guard import check_fits_in_memory
from penjing.grow.source import LabelledData
from penjing.options import Options
from penjing.tables.training_table import read_examples
from penjing.train.validation import validation_table
from penjing.tree.schema import Schema


@dataclass(frozen=True)
class TrainingInput:
    """The rows for a fit. `source` names the table, and `remarks` say how it was read, such as its encoding."""

    training: LabelledData
    validation: LabelledData | None
    source: str
    remarks: list[str]


def validation_in_memory(schema: Schema, options: Options) -> MemoryData | None:
    """Read the validation table, if the options give one."""
    table = validation_table(schema, options)
    return None if table is None else MemoryData(table.examples())


def _read_into_memory(table: Any, target: Any, options: Options) -> TrainingInput:
    # This is a function of its own so that the raw cells are freed before training starts.
    check_fits_in_memory(table, options)
    examples, raw = read_examples(table, target, options)
    return TrainingInput(MemoryData(examples), validation_in_memory(examples.schema, options), raw.source, raw.remarks)


@contextmanager
def open_training_input(table: Any, target: Any, options: Options) -> Iterator[TrainingInput]:
    """Read a table and infer its column types. A SQL engine holds the rows only until the block ends."""
    engine = dispatch.engine_for(table, options)
    if engine == "memory":
        yield _read_into_memory(table, target, options)
        return
    from penjing.engines.sql import entry_points

    dispatch.check(options)
    with dispatch.connected(engine, table, options) as backend:
        training, head = entry_points.training_data(backend, table, target, options)
        validation = None
        if given := validation_table(training.schema, options):
            validation = entry_points.validation_data(backend, given.encoder, given.table, given.target, given.weights)
        yield TrainingInput(training, validation, head.source, head.remarks)
