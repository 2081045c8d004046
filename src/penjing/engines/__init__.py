"""Train and score inside DuckDB or Spark. The rows stay there, and only sums come back.

Glossary
--------
back end
    What runs the SQL, and spells the little of it that the engines do not share.
cells
    A user's table with column j as `c{j}`, in one of a few plain types, and a number for each row as `i`.
digest
    A small table of each column's distinct cells, from which tables/ decides what the columns are.
values
    The table encoded as in memory: feature j as `x{j}`, the target as `y`, the weight as `w`. NULL is no value.
codes
    The same, with each value replaced by its bin, counting from 1, or by 0 for no value. Codes are packed into
    the 64-bit words `p{k}`, so that moving a row copies few columns.
tally
    One column's sums by node, code and class, which is all that a search needs.

No name or cell of a user's table is ever part of this SQL: columns go by position, and text by uploaded tables.
"""
