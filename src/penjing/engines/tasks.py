"""What the top level asks of an engine: rows to train on, rows to score on, a tree's scores, and its answers."""

from dataclasses import replace
from typing import Any, Literal

from penjing import progress
from penjing.engines import scoring
from penjing.engines.backend import Backend
from penjing.engines.bins import DEFAULT_BINS
from penjing.engines.choosing import check_room, connected, engine_for, home_of
from penjing.engines.naming import untaken
from penjing.engines.reading import Values, positions_for, scoring_values, training_values, uploaded_values
from penjing.engines.rows import SqlRows
from penjing.engines.sample import SqlSample
from penjing.errors import Error, quoted
from penjing.export.inputs import holds
from penjing.export.sql import Expressions
from penjing.options import EngineOptions, Options
from penjing.score.metrics import Scores
from penjing.tables.encoding import Encoder
from penjing.tables.grid import Needs
from penjing.tables.raw import RawTable
from penjing.tables.training import read_examples
from penjing.tree.schema import text_of
from penjing.tree.tree import Tree

Answer = Literal["prediction", "probabilities", "leaf"]
# The kinds of cell that the SQL export can compare with what a column held in training. Text takes any.
_COMPARABLE = {
    "number": ("whole", "float"),
    "boolean": ("boolean",),
    "date": ("date", "datetime"),
    "datetime": ("date", "datetime"),
    "time": ("time",),
}


def training_sample(backend: Backend, table: Any, target: Any, options: Options) -> tuple[SqlSample, RawTable]:
    """A table's rows in an engine, and how it was read. One that the engine cannot read is read here and sent."""
    progress.report("reading", 0)
    if stored := backend.stored(table, options, Needs(frozenset([target] if isinstance(target, str) else []))):
        values, head = training_values(backend, stored, target, options), stored.head
    else:
        check_room(table, options)
        examples, head = read_examples(table, target, options)
        values = uploaded_values(backend, examples)
    progress.report("binning", 0)
    return SqlSample.to_train_on(backend, values, options.max_bins or DEFAULT_BINS), head


def _scored_values(
    backend: Backend, encoder: Encoder, table: Any, target: Any, sample_weight: Any, weights_if_there: bool = False
) -> Values:
    """Rows to score a tree on, as `Encoder.examples` takes them."""
    if not (stored := backend.stored(table, encoder.options, Needs(encoder.needs.names))):
        return uploaded_values(backend, encoder.examples(table, target, sample_weight, weights_if_there))
    absent = weights_if_there and sample_weight not in stored.head.names
    return scoring_values(backend, stored, encoder, target, None if absent else sample_weight)


def validation_sample(backend: Backend, encoder: Encoder, table: Any, target: Any, weights: str | None) -> SqlSample:
    """A validation table's rows in an engine, weighted if it has the column."""
    return SqlSample.to_score_on(
        backend, _scored_values(backend, encoder, table, target, weights, weights_if_there=True)
    )


def score_tree(
    tree: Tree, table: Any, target: Any, sample_weight: Any, options: EngineOptions
) -> tuple[Scores, Scores]:
    """A tree's scores on a table, and those of always guessing."""
    with connected(engine_for(table, options), table, options) as backend:
        values = _scored_values(backend, Encoder(tree.schema, tree.used_columns, options), table, target, sample_weight)
        return scoring.score_tree(SqlRows(backend, values.schema, values.query, values.weighted), tree)


def _named_as_in(head: RawTable, kinds: Any, tree: Tree, stand_ins: dict[int, str]) -> Tree:
    """The tree with the names that a table has for its columns, or their stand-ins'. Their types are checked."""
    columns = list(tree.schema.columns)
    for j, position in enumerate(positions_for(head, Encoder(tree.schema, tree.used_columns, EngineOptions()))):
        if position < 0:
            continue
        held, kind = holds(columns[j]), kinds[position]
        if kind == "nested" or (held != "text" and kind not in _COMPARABLE[held]):
            raise Error(
                f"Column {quoted(head.names[position])} held {held} values in training, and in {head.source} it holds "
                f"{kind} values. Cast it."
            )
        columns[j] = replace(columns[j], name=stand_ins.get(position, head.names[position]))
    return replace(tree, schema=replace(tree.schema, columns=tuple(columns)))


def with_answers(tree: Tree, rows: Any, *answers: Answer) -> Any:
    """A relation or a Spark frame with some answers added as columns. Nothing runs until it is read."""
    engine = home_of(rows)
    if engine == "spark":
        from penjing.engines.spark import described, seconds
    else:
        from penjing.engines.duck_tables import described, seconds  # type: ignore[assignment]
    head, kinds = described(rows)
    # A tree knows a duration as seconds, so each has a column of those until the answers are made.
    durations = seconds(rows)
    stand_ins = {j: f"{'s' * max(map(len, head.names))}{j}" for j in durations}  # Longer than any name in use.
    sql = Expressions(_named_as_in(head, kinds, tree, stand_ins), engine)
    quote = sql.dialect.identifier
    added: dict[str, str] = {}
    for answer in answers:
        if answer == "probabilities":
            names = (f"probability_{text_of(label)}" for label in tree.schema.target.levels)
            added |= dict(zip(names, sql.probabilities, strict=True))
        else:
            added[answer] = getattr(sql, answer)
    columns = [
        f"{value} AS {quote(name)}"
        for name, value in zip(untaken(list(added), head.names), added.values(), strict=True)
    ]
    numbers = [f"{durations[j].format(quote(head.names[j]))} AS {quote(name)}" for j, name in stand_ins.items()]
    if engine == "spark":
        return rows.selectExpr("*", *numbers).selectExpr("*", *columns).drop(*stand_ins.values())
    own = f"* EXCLUDE ({', '.join(map(quote, stand_ins.values()))})" if stand_ins else "*"
    return rows.select(", ".join(["*", *numbers])).select(", ".join([own, *columns]))
