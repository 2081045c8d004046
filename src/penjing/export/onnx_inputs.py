"""Read and encode a column in an ONNX graph, as `predict` does."""

import math

import numpy as np

from penjing.export.inputs import InputColumn, as_double
from penjing.export.onnx_graph import DOUBLE, OnnxGraph, string_array
from penjing.kernels.records import UNSEEN


def _trimmed(op: OnnxGraph, cells: str) -> str:
    # ONNX has no trim, but a split into at most one piece strips spaces. The extra first cell makes sure that the
    # result has a column even if every row is blank.
    with_extra_cell = op("Concat", string_array(["x"]), cells, axis=0)
    pieces, _ = op.add("StringSplit", [with_extra_cell], op.new_names(2), maxsplit=0)
    return op("Slice", op("Reshape", pieces, [-1]), [1], [np.iinfo(np.int64).max])


def _text_codes(op: OnnxGraph, source: InputColumn) -> tuple[str, str]:
    """The tensors of each text cell's level code, and of whether the cell is missing."""
    source.check_lower_case_suffices("ONNX")
    name = source.column.name
    cells = _trimmed(op, name)
    if source.whitespace_padded_levels:
        cells = op("Where", op.is_in(name, string_array(source.whitespace_padded_levels)), name, cells)
    code_of = {text: code for code, level in enumerate(source.column.levels) for text in source.spellings(level)}
    codes = op.look_up(cells, string_array(code_of), list(code_of.values()), UNSEEN)
    if source.ignores_case:
        for code, text in enumerate(source.rules.level_texts):
            pattern = "(?i)" + "".join(f"\\x{{{ord(character):x}}}" for character in text)
            codes = op("Where", op("RegexFullMatch", cells, pattern=pattern), code, codes)
    return codes, op.is_in(cells, string_array(source.missing_texts))


def encode_input(op: OnnxGraph, source: InputColumn) -> str:
    """The tensor of a column's encoded values: NaN where it is missing, and the level's code in a category."""
    if source.value_type == "text":
        codes, missing = _text_codes(op, source)
    else:
        values = source.column.name
        for number in source.missing_numbers:
            values = op("Where", op("Equal", values, number), math.nan, values)
        if source.column.kind != "category":
            return values
        source.check_levels_fit_doubles("ONNX")
        levels = np.array([as_double(level, source.value_type) for level in source.column.levels])
        codes, missing = op.look_up(values, levels, range(len(levels)), UNSEEN), op("IsNaN", values)
    return op("Where", missing, math.nan, op("Cast", codes, to=DOUBLE))
