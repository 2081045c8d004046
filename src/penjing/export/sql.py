"""A tree as SQL: one CASE for the rows that reach one leaf, and a weighted sum for fractional rows."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from penjing.errors import Error, quoted
from penjing.export.dialects import dialect_named
from penjing.export.inputs import check_texts, holds, inputs_of, unused_name
from penjing.export.outline import Contest, Outline
from penjing.export.sql_conditions import SqlConditions
from penjing.kernels.records import TOLERANCE
from penjing.options import kinds
from penjing.tree.conditions import Fork
from penjing.tree.loss import Floats
from penjing.tree.schema import text_of
from penjing.tree.tree import Tree

# Engines limit a function's arguments and an expression's depth, and a + b + c is as deep as it is long.
MOST_OPERANDS = 40
# A block's sum repeats the path to each of its terms, so a longer block is summed in pieces.
MOST_STEPS, PIECES = 8, 4
# A fractional row's heaviest leaf needs every path written out.
MOST_PATH_STEPS = 100_000
_NOT_SQL = re.compile("[\0\ud800-\udfff]")


def _grouped(parts: Sequence[str], join: Callable[[Sequence[str]], str]) -> str:
    while len(parts) > 1:
        groups = [parts[first : first + MOST_OPERANDS] for first in range(0, len(parts), MOST_OPERANDS)]
        parts = [join(group) if len(group) > 1 else group[0] for group in groups]
    return parts[0]


def _sum(terms: Sequence[str]) -> str:
    return _grouped(terms, lambda group: "(" + "\n+ ".join(group) + ")")


def _product(factors: Sequence[str]) -> str:
    if len(factors) <= MOST_OPERANDS:
        return " * ".join(factors)
    return _grouped(factors, lambda group: "(" + " * ".join(group) + ")")


class Expressions:
    """SQL expressions over a table's unqualified columns, each equal on every row to a method of the tree."""

    def __init__(self, tree: Tree, dialect: str) -> None:
        self.dialect = dialect_named(dialect)
        check_texts(tree, _NOT_SQL, "SQL")
        self._tree, self._outline = tree, Outline(tree)
        self._spell = SqlConditions(tree.schema, inputs_of(tree.schema, tree.used_columns), self.dialect).spell

    @cached_property
    def prediction(self) -> str:
        """As `predict`."""
        if self._tree.schema.regression:
            return self._output(0)
        target = self._tree.schema.target
        kind = holds(target)
        return self._class([self.dialect.literal(label, kind) for label in target.levels])

    @cached_property
    def class_position(self) -> str:
        """The predicted class's position among the classes."""
        return self._class([str(k) for k in range(self._tree.objective.n_classes)])

    @cached_property
    def probabilities(self) -> list[str]:
        """As `predict_proba`, one for each class."""
        if self._tree.schema.regression:
            raise Error("A regression tree has no class probabilities. Leave out `proba`.")
        return [self._output(k) for k in range(self._tree.objective.n_classes)]

    @cached_property
    def leaf(self) -> str:
        """As `apply`."""
        return self._either(lambda leaf: str(self._tree.ids[leaf]), self._heaviest_leaf)

    def _output(self, k: int) -> str:
        values = self._tree.outputs[:, k]
        return self._either(lambda leaf: self.dialect.number(float(values[leaf])), lambda: self._blend(values))

    def _class(self, names: list[str]) -> str:
        return self._either(lambda leaf: names[self._tree.answers[leaf]], lambda: self._winner(names))

    def _either(self, at_leaf: Callable[[int], str], blended: Callable[[], str]) -> str:
        whole = "\n".join(self._case(0, at_leaf, "  ", ""))
        if not self._outline.fractional:
            return whole
        return f"COALESCE({whole},\n  /* A row with no branch of its own goes down every branch. */\n  {blended()})"

    def _case(self, start: int, at_leaf: Callable[[int], str], indent: str, lead: str) -> Iterator[str]:
        """The lines of one block. It gives NULL for a fractional row."""
        *nodes, last = self._outline.block(start)
        if not nodes:
            yield lead + at_leaf(last)
            return
        yield f"{lead}CASE"
        for node in nodes:
            if self._tree.forced[node]:
                yield f"{indent}  /* A person chose this split. */"
            for child in self._outline.aside(node):
                yield from self._case(child, at_leaf, indent + "  ", f"{indent}  WHEN {self._takes(child)} THEN ")
            if (fork := self._outline.forks[node]).fallback is None:
                yield f"{indent}  WHEN {self._spell(fork.undecided)} THEN NULL"
        yield f"{indent}  ELSE {at_leaf(last)}"
        yield f"{indent}END"

    def _takes(self, child: int) -> str:
        fork, branch = self._outline.way_to(child)
        return self._spell(fork.condition(branch)) if len(fork.tests) == 1 else f"{self._branch(fork)} = {branch}"

    def _branch(self, fork: Fork) -> str:
        """The branch that a split and its surrogates choose."""
        ways = " ".join(f"WHEN {self._spell(picks)} THEN {branch}" for picks, branch in fork.ways)
        return f"CASE {ways} ELSE {'NULL' if fork.fallback is None else fork.fallback} END"

    def _weighted(self, values: dict[int, float]) -> str:
        """The sum over some siblings of a value times the part of their parent's row that they take."""
        number, shares = self.dialect.number, self._tree.shares
        fork, _ = self._outline.way_to(next(iter(values)))
        ways = [f"WHEN {self._takes(child)} THEN {number(value)}" for child, value in values.items()]
        if fork.fallback is None:
            mixed = float(sum(shares[child] * value for child, value in values.items()))
            if len(values) == len(fork.shares):
                return f"CASE {' '.join(ways)} ELSE {number(mixed)} END"
            ways.append(f"WHEN {self._spell(fork.undecided)} THEN {number(mixed)}")
        return f"CASE {' '.join(ways)} ELSE 0 END"

    @cached_property
    def _parts(self) -> list[str]:
        """The part of its parent's row that each node takes."""
        return ["1", *(self._weighted({child: 1.0}) for child in range(1, len(self._tree)))]

    def _blend(self, values: Floats) -> str:
        """The sum over the leaves of a value times the part of the row that gets there."""
        tree, outline, parts = self._tree, self._outline, self._parts
        counts = (tree.is_leaf & (values != 0)).tolist()
        for node in reversed(outline.forks):
            counts[node] = any(counts[child] for child in tree.children(node))

        def terms(node: int) -> Iterator[str]:
            """What leaves the block at this node, or ends it."""
            children = outline.aside(node) if outline.onward[node] in outline.forks else tree.children(node)
            if leaves := {child: float(values[child]) for child in children if counts[child] and tree.is_leaf[child]}:
                yield self._weighted(leaves)
            yield from (f"{parts[c]} * {below(c)}" for c in children if counts[c] and not tree.is_leaf[c])

        def along(nodes: list[int]) -> list[str]:
            path = [parts[node] for node in nodes[1:]]
            if len(nodes) <= MOST_STEPS:
                return [_product([*path[:step], term]) for step, node in enumerate(nodes) for term in terms(node)]
            size = math.ceil(len(nodes) / PIECES)
            later = {step: along(nodes[step : step + size]) for step in range(size, len(nodes), size)}
            return along(nodes[:size]) + [_product([*path[:step], _sum(rest)]) for step, rest in later.items() if rest]

        def below(start: int) -> str:
            return _sum(along([node for node in outline.block(start) if node in outline.forks and counts[node]]))

        return below(0) if counts[0] else self.dialect.number(0.0)

    def _greatest(self, values: Sequence[str]) -> str:
        return _grouped(values, lambda group: self.dialect.call("GREATEST", *group))

    def _winner(self, names: list[str]) -> str:
        contest, number = Contest.of(self._tree), self.dialect.number

        def first_to_reach(scores: list[str]) -> str:
            bar = f"{self._greatest(scores)} * {number(contest.factor)}"
            bar += f" - {number(contest.slack)}" if contest.slack else ""
            ways = (f"  WHEN {score} >= {bar} THEN {name}" for score, name in zip(scores, names, strict=True))
            return "\n".join(["CASE", *ways, "END"])

        return self.dialect.let([self._blend(scores) for scores in contest.scores.T], first_to_reach)

    def _heaviest_leaf(self) -> str:
        tree = self._tree
        if np.sum(tree.depths[tree.is_leaf]) > MOST_PATH_STEPS:
            raise Error(
                f"A fractional row's leaf needs every path written out, and these have more than {MOST_PATH_STEPS:,} "
                "steps in all. Leave out `leaf`, prune the tree, or fit it with missing='learned'."
            )
        paths: dict[int, list[str]] = {0: []}
        for node in range(1, len(tree)):
            paths[node] = [*paths[int(tree.parents[node])], self._parts[node]]
        weights = {tree.ids[node]: _product(paths[node]) for node in tree.preorder() if tree.is_leaf[node]}

        def first_to_reach(bar: list[str]) -> str:
            return "\n".join(["CASE", *(f"  WHEN {w} >= {bar[0]} THEN {id_}" for id_, w in weights.items()), "END"])

        most = self._greatest(list(weights.values()))
        return self.dialect.let([f"{most} * {self.dialect.number(1 - TOLERANCE)}"], first_to_reach)


def _is_name(part: object) -> bool:
    return isinstance(part, str) and bool(part) and not _NOT_SQL.search(part)


def to_sql(tree: Tree, table: str | Sequence[str], dialect: str, leaf: bool, proba: bool, bare: bool) -> str:
    """A SELECT of a table's columns and the tree's answers, or with `bare` only the prediction's expression."""
    for option, value in {"leaf": leaf, "proba": proba, "bare": bare}.items():
        kinds.Flag().check(option, value)
    sql = Expressions(tree, dialect)
    if bare:
        if leaf or proba:
            raise Error("A bare expression has one value, the prediction. Leave out `leaf` and `proba`.")
        return sql.prediction
    parts = table.split(".") if isinstance(table, str) else table
    if not isinstance(parts, list | tuple) or not parts or not all(map(_is_name, parts)):
        raise Error(f"table must be a name such as 'loans' or 'bank.loans', or a list of parts, not {quoted(table)}.")
    added = {"prediction": sql.prediction}
    if leaf:
        added["leaf"] = sql.leaf
    if proba:
        names = (f"probability_{text_of(label)}" for label in tree.schema.target.levels)
        added |= zip(names, sql.probabilities, strict=True)
    name = sql.dialect.identifier
    columns = ",\n".join(
        f"  {expression} AS {name(unused_name(column, tree.schema))}" for column, expression in added.items()
    )
    return f"SELECT\n  *,\n{columns}\nFROM {'.'.join(map(name, parts))}\n"
