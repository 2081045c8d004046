"""Route rows to their leaves in an ONNX graph, with a loop that takes all of them through the jump table together."""

from typing import NamedTuple

import numpy as np

from penjing.export.jump_table import JumpTable
from penjing.export.onnx_graph import BOOL, DOUBLE, INT64, OnnxGraph, TensorSpec


class VisitTensors(NamedTuple):
    """Three tensors with one element for each visit, which is a row or a copy of a fractional row.

    A visit's position is in the jump table during the loop, and is its leaf's position in the tree afterwards.
    """

    rows: str
    positions: str
    weights: str


def _step(
    op: OnnxGraph, table: JumpTable, cells: str, n_columns: int, visits: VisitTensors
) -> tuple[str, VisitTensors]:
    """Take one jump for each visit. Return whether any of them moved, and the visits after the jump.

    `cells` is the matrix of encoded values, flattened row by row.
    """
    rows, positions, weights = visits

    def jump_field(name: str) -> str:
        return op("Gather", [getattr(jump, name) for jump in table.jumps], positions)

    values = op("Gather", cells, op("Add", op("Mul", rows, n_columns), jump_field("column")))
    if_true = jump_field("if_true")
    inside = op("And", op("GreaterOrEqual", values, jump_field("low")), op("LessOrEqual", values, jump_field("high")))
    targets = op("Where", inside, if_true, jump_field("if_false"))

    by_level = [
        (position, code, target) for position, jump in enumerate(table.jumps) for code, target in jump.by_level.items()
    ]
    if by_level:
        # One look-up serves every jump, with a key made of the jump's position and the level's code.
        level_positions, level_codes, level_targets = np.array(by_level).T
        no_code = int(level_codes.max()) + 1
        stride = no_code + 1
        is_code = op("And", op("GreaterOrEqual", values, 0.0), op("Less", values, float(no_code)))
        offsets = op("Mul", positions, stride)
        keys = op("Add", offsets, op("Cast", op("Where", is_code, values, float(no_code)), to=INT64))
        found = op.look_up(keys, level_positions * stride + level_codes, level_targets, -1)
        targets = op("Where", op("Less", found, 0), targets, found)

    moved = op("Greater", op("Size", op("NonZero", op("Sub", targets, positions))), 0)
    if not table.fractional:
        return moved, VisitTensors(op("Identity", rows), targets, op("Identity", weights))

    copied_shares = jump_field("copied_share")
    is_copied = op("Greater", copied_shares, 0.0)
    kept_weights, copied_weights = op("Mul", weights, jump_field("kept_share")), op("Mul", weights, copied_shares)

    def with_copies(originals: str, copies: str) -> str:
        return op("Concat", originals, op("Compress", copies, is_copied, axis=0), axis=0)

    return moved, VisitTensors(
        with_copies(rows, rows), with_copies(targets, if_true), with_copies(kept_weights, copied_weights)
    )


def _loop_state(condition: str, visits: VisitTensors) -> list[TensorSpec]:
    return [
        TensorSpec(condition, BOOL, []),
        TensorSpec(visits.rows, INT64, [None]),
        TensorSpec(visits.positions, INT64, [None]),
        TensorSpec(visits.weights, DOUBLE, [None]),
    ]


def route_rows(op: OnnxGraph, table: JumpTable, columns: list[str], shape: str) -> VisitTensors:
    """Return every visit to a leaf. `columns` are the used columns' encoded values, and `shape` is a column's shape."""
    rows = op("Range", 0, op("Squeeze", shape), 1)
    visits = VisitTensors(rows, op("Expand", table.start, shape), op("Expand", 1.0, shape))
    if columns:
        cells = op("Reshape", op("Concat", *(op("Unsqueeze", column, [1]) for column in columns), axis=1), [-1])
        body = OnnxGraph(op.names)
        iteration, keep_going = op.new_names(2)
        before = VisitTensors._make(op.new_names(3))
        moved, after = _step(body, table, cells, len(columns), before)
        inputs = [TensorSpec(iteration, INT64, []), *_loop_state(keep_going, before)]
        loop = body.build("one jump", inputs, _loop_state(moved, after))
        visits = VisitTensors._make(op.add("Loop", [len(table.jumps), True, *visits], op.new_names(3), body=loop))
    return visits._replace(positions=op("Gather", [jump.leaf for jump in table.jumps], visits.positions))
