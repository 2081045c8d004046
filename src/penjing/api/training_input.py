"""Open the training table, and the validation table if there is one, in the engine that will train on them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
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
    """The rows for a fit. `source` names the table, and `remarks` say how it was read, such as its encoding.

    `read_validation` reads the validation table of some other options, if they have one, into the same engine.
    """

    training: LabelledData
    validation: LabelledData | None
    source: str
    remarks: list[str]
    read_validation: Callable[[Options], LabelledData | None]


def validation_in_memory(schema: Schema, options: Options) -> MemoryData | None:
    """Read the validation table, if the options give one."""
    table = validation_table(schema, options)
    return None if table is None else MemoryData(table.examples())


def _read_into_memory(table: Any, target: Any, options: Options) -> TrainingInput:
    # This is a function of its own so that the raw cells are freed before training starts.
    check_fits_in_memory(table, options)
    examples, raw = read_examples(table, target, options)
    read_validation = partial(validation_in_memory, examples.schema)
    return TrainingInput(MemoryData(examples), read_validation(options), raw.source, raw.remarks, read_validation)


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

        def read_validation(own: Options) -> LabelledData | None:
            if (given := validation_table(training.schema, own)) is None:
                return None
            return entry_points.validation_data(backend, given.encoder, given.table, given.target, given.weights)

        yield TrainingInput(training, read_validation(options), head.source, head.remarks, read_validation)
