"""A tree as a Python module that needs only the standard library."""

import math
from collections.abc import Iterator
from datetime import date, time
from typing import Any

from penjing.export import python_parts as parts
from penjing.export.inputs import Input, inputs_of
from penjing.export.outline import Contest, Outline
from penjing.kernels.records import TOLERANCE
from penjing.tables.cells import MARKERS, Blanks
from penjing.tree.conditions import And, Condition, Interval, IsMissing, Not, OneOf, Or
from penjing.tree.schema import Column
from penjing.tree.tree import Tree


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, date | time) and getattr(value, "tzinfo", None):
        return f"datetime.{type(value).__name__}.fromisoformat({value.isoformat()!r})"
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _cell(column: Column) -> str:
    return f"row[{column.name!r}]"


def _spell(condition: Condition) -> str:
    """A missing number is NaN, which fails every comparison. Any other missing value is None."""
    match condition:
        case Interval(column, low, high):
            tests = [] if column.kind == "number" else [f"{_cell(column)} is not None"]
            for sign, end in ((">", low), ("<", high)):
                if end:
                    tests.append(f"{_cell(column)} {sign}{'=' * end.included} {_literal(column.decode(end.value))}")
            return " and ".join(tests)
        case OneOf(column, (level,)):
            return f"{_cell(column)} == {_literal(level)}"
        case OneOf(column, levels):
            return f"{_cell(column)} in {_literal(list(levels))}"
        case IsMissing(column):
            return f"math.isnan({_cell(column)})" if column.kind == "number" else f"{_cell(column)} is None"
        case Not(OneOf(column, (level,))):
            return f"{_cell(column)} != {_literal(level)}"
        case Not(OneOf(column, levels)):
            return f"{_cell(column)} not in {_literal(list(levels))}"
        case Not(IsMissing(column)) if column.kind != "number":
            return f"{_cell(column)} is not None"
        case Not(part):
            return f"not {_spell(part)}" if isinstance(part, IsMissing) else f"not ({_spell(part)})"
        case And(members):
            return " and ".join(f"({_spell(part)})" if isinstance(part, Or) else _spell(part) for part in members)
        case Or(members):
            return " or ".join(f"({_spell(part)})" if isinstance(part, And) else _spell(part) for part in members)


def _prediction(tree: Tree, node: int) -> str:
    answer = tree.answers[node]
    return _literal(float(answer) if tree.schema.regression else tree.schema.target.levels[answer])


def _return(tree: Tree, node: int) -> str:
    return f"return {tree.ids[node]}" + (f"  # {_prediction(tree, node)}" if tree.is_leaf[node] else "")


def _remark(tree: Tree, node: int, indent: str) -> list[str]:
    return [f"{indent}# A person chose this split."] if tree.forced[node] else []


def _nested(outline: Outline, start: int, indent: str) -> Iterator[str]:
    """One block of ifs that end in a leaf's id."""
    *nodes, last = outline.block(start)
    for node in nodes:
        yield from _remark(outline.tree, node, indent)
        for child in outline.aside(node):
            fork, branch = outline.way_to(child)
            yield f"{indent}if {_spell(fork.condition(branch))}:"
            yield from _nested(outline, child, indent + "    ")
    yield indent + _return(outline.tree, last)


def _function_per_split(outline: Outline) -> Iterator[str]:
    """A fractional row goes on from several nodes, so each split must be callable by itself."""
    tree = outline.tree
    for node, fork in outline.forks.items():
        children = tree.children(node)
        yield f"def _node_{tree.ids[node]}(row):"
        yield from _remark(tree, node, "    ")
        for picks, branch in fork.ways:
            yield f"    if {_spell(picks)}:\n        {_return(tree, children[branch])}"
        if fork.fallback is None:
            shares = {int(tree.ids[child]): share for child, share in zip(children, fork.shares, strict=True) if share}
            yield f"    return {shares}\n\n"
        else:
            yield f"    {_return(tree, children[fork.fallback])}\n\n"
    yield from (
        f"ROOT = {tree.ids[0]}",
        "SPLITS = {",
        *(f"    {id_}: _node_{id_}," for id_ in tree.ids[~tree.is_leaf]),
        "}",
    )


def _reader(source: Input) -> str:
    column = source.column
    arguments = f"{_cell(column)}, LEVELS[{column.name!r}]" if column.kind == "category" else _cell(column)
    return f"        {column.name!r}: _{column.kind}({arguments}),"


def _by_leaf(name: str, tree: Tree, values: list[str]) -> str:
    return "\n".join(
        [f"{name} = {{", *(f"    {i}: {v}," for i, v in zip(tree.ids[tree.is_leaf], values, strict=True)), "}"]
    )


def _tables(tree: Tree, fractional: bool, inputs: list[Input]) -> Iterator[str]:
    schema, leaves = tree.schema, tree.is_leaf
    yield "# By leaf id.\n" + _by_leaf(
        "PREDICTIONS", tree, [_prediction(tree, node) for node in leaves.nonzero()[0].tolist()]
    )
    if not schema.regression:
        yield _by_leaf("PROBABILITIES", tree, list(map(repr, tree.outputs[leaves].tolist())))
        yield f"CLASSES = {_literal(list(schema.target.levels))}"
    if fractional:
        yield f"TOLERANCE = {TOLERANCE!r}"
    if fractional and not schema.regression:
        contest = Contest.of(tree)
        if tree.objective.costs is None:
            yield "SCORES = PROBABILITIES"
        else:
            scores = _by_leaf("SCORES", tree, list(map(repr, contest.scores[leaves].tolist())))
            yield f"# Minus the expected cost of predicting each class.\n{scores}"
        yield f"TIE_FACTOR, TIE_SLACK = {contest.factor!r}, {contest.slack!r}"
    yield f"BLANKS = {_literal(sorted({*MARKERS, *schema.missing_values}) + Blanks(schema.missing_values).numbers)}"
    if categories := [source for source in inputs if source.column.kind == "category"]:
        yield f"IGNORE_CASE = {schema.ignore_case}\nLEVELS = {{"
        for source in categories:
            pairs = (
                f"{text!r}: {_literal(level)}" for text, level in zip(source.texts, source.column.levels, strict=True)
            )
            yield f"    {source.column.name!r}: {{{', '.join(pairs)}}},"
        yield "}"


def to_python(tree: Tree) -> str:
    """The module's source."""
    outline, inputs = Outline(tree), list(inputs_of(tree.schema, tree.used_columns).values())
    kinds = {source.column.kind for source in inputs}
    if outline.fractional:
        code = [parts.EACH_SPLIT + "\n".join(_function_per_split(outline)), parts.FRACTIONAL]
        code.append(parts.FRACTIONAL_NUMBER if tree.schema.regression else parts.FRACTIONAL_CLASS)
    else:
        code = ["\n".join([parts.APPLY, *_nested(outline, 0, "    ")]), parts.PREDICT]
        code += [] if tree.schema.regression else [parts.PREDICT_PROBA]
    code += [
        "\n".join(_tables(tree, outline.fractional, inputs)),
        "\n".join(["def _read(row):", "    return {", *map(_reader, inputs), "    }"]),
        *(source for source, needs in parts.READERS if kinds & needs),
    ]
    labels = [level for column in (tree.schema.target, *(s.column for s in inputs)) for level in column.levels]
    dated = kinds - {"number", "category"} or any(isinstance(label, date | time) for label in labels)
    imports = "import datetime\n" * bool(dated) + "import math\n" * ("number" in kinds)
    return "\n\n\n".join([f"{parts.HEAD}\n\n{imports}".rstrip(), *code]) + "\n"
