"""The largest inputs that penjing accepts. docs/reference/tables.md lists them for users."""

ROWS = 2**31 - 1
COLUMNS = 100_000
CLASSES = 10_000
LEVELS = 1_000_000
# The size of a dense array of sums: a column's levels times the classes, or a tree's nodes times the classes.
SUMS = 250_000_000
# A row with a missing value may be copied into every branch. This limits one step's copies times the columns.
FRACTIONAL_CELLS = 500_000_000
# Squares and products of targets and weights must stay within float64.
LARGEST_TARGET = 1e100
SMALLEST_TARGET_RANGE = 1e-100
LARGEST_WEIGHT = 1e40
SMALLEST_WEIGHT = 1e-40
CELL_CHARACTERS = 10_000_000
UPLOAD_BYTES = 2**30  # For a file that is given to the workbench in its page.
MODEL_BYTES = 2**30
MODEL_DEPTH = 1_000_000
CHAID_LEVELS = 1_000  # CHAID compares every pair of a category's levels.
