"""A tree as an ONNX model: a loop that takes all rows through the table of jumps together.

ONNX's own tree operators have no surrogates and no fractional rows.
"""

import json
import math
import re
from typing import Any

import numpy as np

from penjing.errors import Error
from penjing.export.inputs import UNITS, Input, check_texts, encoded, holds, inputs_of, unused_name
from penjing.export.jumps import Jumps
from penjing.export.onnx_graph import BOOL, DOUBLE, INT64, STRING, Graph, Port, fresh_names, serialised, texts
from penjing.export.outline import Contest
from penjing.kernels.records import TOLERANCE, UNSEEN
from penjing.tree.schema import Column, text_of
from penjing.tree.tree import Tree

ROWS = "rows"
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def _stripped(g: Graph, cells: str) -> str:
    # A split into at most one piece strips spaces. With the extra cell there is a piece even if all rows are blank.
    pieces, _ = g.add(
        "StringSplit", [g("Concat", texts("x"), cells, axis=0)], [next(g.names), next(g.names)], maxsplit=0
    )
    return g("Slice", g("Reshape", pieces, [-1]), [1], [np.iinfo(np.int64).max])


def _text_codes(g: Graph, source: Input) -> tuple[str, str]:
    """Each cell's code, and whether it is missing."""
    cells = _stripped(g, source.column.name)
    if source.padded:
        cells = g("Where", g.among(source.column.name, texts(source.padded)), source.column.name, cells)
    source.check_lower_case_suffices("ONNX")
    known = {text: code for code, level in enumerate(source.column.levels) for text in source.spellings(level)}
    codes = g.look_up(cells, texts(known), list(known.values()), UNSEEN)
    for code, text in enumerate(source.texts if source.folded else ()):
        pattern = "(?i)" + "".join(f"\\x{{{ord(char):x}}}" for char in text)
        codes = g("Where", g("RegexFullMatch", cells, pattern=pattern), code, codes)
    return codes, g.among(cells, texts(source.blank_texts))


def _encoded(g: Graph, source: Input) -> str:
    """A column as `predict` encodes it: NaN for no value, and a category's code."""
    values = source.column.name
    if source.holds == "text":
        codes, missing = _text_codes(g, source)
    else:
        for number in source.blank_numbers:
            values = g("Where", g("Equal", values, number), math.nan, values)
        if source.column.kind != "category":
            return values
        source.check_levels_fit_doubles("ONNX")
        levels = [encoded(level, source.holds) for level in source.column.levels]
        codes, missing = g.look_up(values, np.array(levels), range(len(levels)), UNSEEN), g("IsNaN", values)
    return g("Where", missing, math.nan, g("Cast", codes, to=DOUBLE))


def _one_jump(g: Graph, jumps: Jumps, matrix: str, width: int, state: list[str]) -> tuple[str, list[str]]:
    """Move each visit on. Gives whether any moved, and their new rows, places and weights."""
    rows, places, weights = state

    def here(field: str) -> str:
        return g("Gather", [getattr(jump, field) for jump in jumps.table], places)

    values, yes = g("Gather", matrix, g("Add", g("Mul", rows, width), here("column"))), here("yes")
    inside = g("And", g("GreaterOrEqual", values, here("low")), g("LessOrEqual", values, here("high")))
    onward = g("Where", inside, yes, here("no"))
    if listed := [(place, *pair) for place, jump in enumerate(jumps.table) for pair in jump.by_level.items()]:
        at, codes, targets = np.array(listed).T
        none = int(codes.max()) + 1
        is_code = g("And", g("GreaterOrEqual", values, 0.0), g("Less", values, float(none)))
        keys = g("Add", g("Mul", places, none + 1), g("Cast", g("Where", is_code, values, float(none)), to=INT64))
        found = g.look_up(keys, at * (none + 1) + codes, targets, -1)
        onward = g("Where", g("Less", found, 0), onward, found)
    moved = g("Greater", g("Size", g("NonZero", g("Sub", onward, places))), 0)
    if not jumps.fractional:
        return moved, [g("Identity", rows), onward, g("Identity", weights)]
    shed = here("shed")
    sheds = g("Greater", shed, 0.0)
    pairs = (rows, rows), (onward, yes), (g("Mul", weights, here("kept")), g("Mul", weights, shed))
    return moved, [g("Concat", own, g("Compress", copies, sheds, axis=0), axis=0) for own, copies in pairs]


def _visits(g: Graph, jumps: Jumps, columns: list[str], shape: str) -> list[str]:
    """The (row, leaf, weight) of every visit to a leaf."""
    rows = g("Range", 0, g("Squeeze", shape), 1)
    state = [rows, g("Expand", jumps.start, shape), g("Expand", 1.0, shape)]
    if columns:
        matrix = g("Reshape", g("Concat", *(g("Unsqueeze", column, [1]) for column in columns), axis=1), [-1])
        body = Graph(g.names)
        turn, going, *before = (next(g.names) for _ in range(5))
        moved, after = _one_jump(body, jumps, matrix, len(columns), before)

        def ports(flag: str, names: list[str]) -> list[Port]:
            return [(flag, BOOL, []), (names[0], INT64, [None]), (names[1], INT64, [None]), (names[2], DOUBLE, [None])]

        loop = body.finished("one jump", [(turn, INT64, []), *ports(going, before)], ports(moved, after))
        state = g.add("Loop", [len(jumps.table), True, *state], [next(g.names) for _ in state], body=loop)
    return [state[0], g("Gather", [jump.leaf for jump in jumps.table], state[1]), state[2]]


def _whole_answers(g: Graph, tree: Tree, visits: list[str], shape: str) -> list[str]:
    """Each row's answer, leaf and outputs, when it makes one visit."""
    leaves = visits[1]
    return [g("Gather", tree.answers, leaves), leaves, g("Gather", tree.outputs, leaves)]


def _nearly(g: Graph, values: str, factor: float) -> str:
    # onnxruntime drops a multiplication by a factor that would be 1 as a float32.
    return g("Add", values, g("Mul", values, factor - 1))


def _fractional_answers(g: Graph, tree: Tree, visits: list[str], shape: str) -> list[str]:
    """Each row's answer, heaviest leaf and outputs, from its visits."""
    rows, leaves, weights = visits

    def blend(values: Any) -> str:
        terms = g("Mul", g("Gather", values, leaves), g("Unsqueeze", weights, [1]))
        zeros = g("Expand", 0.0, g("Concat", shape, [values.shape[1]], axis=0))
        places = g("Expand", g("Unsqueeze", rows, [1]), [1, values.shape[1]])
        return g("ScatterElements", zeros, places, terms, reduction="add")

    most = g("ScatterElements", g("Expand", 0.0, shape), rows, weights, reduction="max")
    heavy = g("GreaterOrEqual", weights, _nearly(g, g("Gather", most, rows), 1 - TOLERANCE))
    printed = np.array(list(tree.preorder()))
    ranks = g("Where", heavy, g("Gather", printed.argsort(), leaves), len(tree))
    leaf = g("Gather", printed, g("ScatterElements", g("Expand", len(tree), shape), rows, ranks, reduction="min"))
    outputs = blend(tree.outputs)
    if tree.schema.regression:
        return [g("Reshape", outputs, [-1]), leaf, outputs]
    contest = Contest.of(tree)
    scores = outputs if contest.scores is tree.outputs else blend(contest.scores)
    bar = g("Sub", _nearly(g, g("ReduceMax", scores, [1]), contest.factor), contest.slack)
    places = g("Where", g("GreaterOrEqual", scores, bar), np.arange(len(tree.schema.classes)), len(tree.schema.classes))
    winner = g("ReduceMin", places, [1], keepdims=0)
    return [g("Where", g("Equal", most, 1.0), g("Gather", tree.answers, leaf), winner), leaf, outputs]


def _classes(target: Column, native: Any) -> tuple[Any, int]:
    """The classes as an array, and its ONNX type. What ONNX has no type for is text."""
    kind = {"b": BOOL, "i": INT64, "f": DOUBLE}.get(native.dtype.kind)
    return (native, kind) if kind else (texts(map(text_of, target.levels)), STRING)


def _metadata(tree: Tree) -> dict[str, str]:
    schema = tree.schema
    metadata = {
        "missing_text": "the empty string; never None, which onnxruntime turns into the word 'None'",
        "missing_number": "NaN",
        "inputs": json.dumps({column.name: UNITS[holds(column)] for column in schema.columns}),
        "target": schema.target.name,
    }
    if not schema.regression:
        metadata["classes"] = json.dumps(list(map(text_of, schema.target.levels)))
    if tree.forced.any():
        metadata["splits_chosen_by_a_person"] = json.dumps(tree.ids[tree.forced].tolist())
    return metadata


def to_onnx(tree: Tree) -> bytes:
    """The model's file. Its outputs are the prediction, the leaf's id and, for classes, the probabilities."""
    schema, jumps = tree.schema, Jumps(tree)
    check_texts(tree, _HALF_CHARACTER, "ONNX")
    if not all(column.name for column in schema.columns):
        raise Error("A column has an empty name, which an ONNX input cannot. Name it, and fit again.")
    inputs: list[Port] = [(c.name, STRING if holds(c) == "text" else DOUBLE, [ROWS]) for c in schema.columns]
    names = [unused_name(name, schema) for name in ("prediction", "leaf", "probabilities")]
    g = Graph(fresh_names([*schema.inputs, *names]))
    shape = g("Shape", schema.columns[0].name)
    visits = _visits(g, jumps, [_encoded(g, source) for source in inputs_of(schema, tree.used_columns).values()], shape)
    answers, leaves, outputs = (_fractional_answers if jumps.fractional else _whole_answers)(g, tree, visits, shape)
    results: list[Port] = [(answers, DOUBLE, [ROWS]), (g("Gather", tree.ids, leaves), INT64, [ROWS])]
    if not schema.regression:
        classes, kind = _classes(schema.target, schema.classes)
        results = [(g("Gather", classes, answers), kind, [ROWS]), results[1], (outputs, DOUBLE, [ROWS, len(classes)])]
    named: list[Port] = []
    for name, (value, value_type, sizes) in zip(names, results, strict=False):
        g.add("Identity", [value], [name])
        named.append((name, value_type, sizes))
    return serialised(g.finished("decision tree", inputs, named), _metadata(tree))
