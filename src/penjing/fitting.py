"""`penjing.fit`, and the opening of a table in the engine that will train on it."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Self

from penjing.decision_tree import DecisionTree
from penjing.engines import choosing
from penjing.grow import recipes
from penjing.grow.source import Sample
from penjing.options import Options, spelled_out
from penjing.search.samples import MemorySample
from penjing.search.training import train, validation_parts, validation_table
from penjing.tables.training import read_examples


@dataclass(frozen=True)
class Opened:
    """The rows to train on, the validation table if one was given, and the table's name and how it was read."""

    sample: Sample
    validation: Sample | None
    source: str
    remarks: list[str]
    held: ExitStack = field(default_factory=ExitStack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *ending: Any) -> None:
        self.held.__exit__(*ending)


def _in_memory(table: Any, target: Any, options: Options) -> Opened:
    choosing.check_room(table, options)
    examples, raw = read_examples(table, target, options)
    validation = validation_table(examples, options)
    return Opened(
        MemorySample(examples), None if validation is None else MemorySample(validation), raw.source, raw.remarks
    )


def opened(table: Any, target: Any, options: Options) -> Opened:
    """Read and type a table in its engine, which holds the rows until the `with` block on the result ends."""
    engine = choosing.engine_for(table, options)
    if engine == "memory":
        return _in_memory(table, target, options)
    from penjing.engines import tasks

    choosing.check(options)
    with ExitStack() as held:
        backend = held.enter_context(choosing.connected(engine, table, options))
        sample, head = tasks.training_sample(backend, table, target, options)
        parts = validation_parts(sample.schema, options)
        validation = parts and tasks.validation_sample(backend, *parts)
        return Opened(sample, validation, head.source, head.remarks, held.pop_all())


@spelled_out(Options)
def fit(table: Any, target: Any = None, **options: Any) -> DecisionTree:
    """Grow a tree that predicts `target` from the other columns of `table`.

    Parameters
    ----------
    table
        A file's path, a pandas, polars or Arrow frame, a dict of columns, a list of rows or of dicts, a 2-D array, or
        a built-in table. Text, numbers, dates and missing values are taken as they come. A DuckDB relation or a Spark
        DataFrame is counted inside its engine, as a file is with `engine='duckdb'`.
    target
        A column's name, or one value per row. Text, booleans and at most 20 whole numbers are classes, and other
        numbers make a regression. A built-in table knows its own.

    Raises
    ------
    penjing.Error
        For any bad input.

    Examples
    --------
    >>> tree = fit({"age": [22, 25, 47, 52], "buys": ["no", "no", "yes", "yes"]}, "buys", algorithm="cart")
    >>> tree.predict({"age": [30, 40]}).tolist()
    ['no', 'yes']
    """
    checked = Options.checked(options)
    recipes.check(checked)
    with opened(table, target, checked) as rows:
        return DecisionTree(train(rows.sample, checked, rows.validation))
