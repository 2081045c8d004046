"""Sizes past which penjing refuses at once. docs/tables.md states them."""

ROWS = 2**31 - 1
COLUMNS = 100_000
CLASSES = 10_000
LEVELS = 1_000_000
# The dense tables of sums: a column's levels by the classes, and a tree's nodes by the classes.
SUMS = 250_000_000
# Copies of fractional rows that one step may add, times the columns.
SPREAD_CELLS = 500_000_000
# Squares and products of targets and weights must stay within float64.
LARGEST_TARGET = 1e100
SMALLEST_TARGET_RANGE = 1e-100
LARGEST_WEIGHT = 1e40
SMALLEST_WEIGHT = 1e-40
CELL_CHARACTERS = 10_000_000
MODEL_BYTES = 2**30
MODEL_DEPTH = 1_000_000
