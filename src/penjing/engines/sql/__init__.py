"""Train and score inside DuckDB or Spark. The rows stay there, and only sums come back.

A table goes through these stages: `sql_reading` types and encodes it, `bins` and `bin_codes` bin it, and `sql_source`
gives the grower the histograms of one depth after another. All that depends on the task is in `task_sql`.

Glossary
--------
back end
    The object that runs SQL in one engine, and writes the few expressions that differ between engines.
stored table
    A user's table as the engine holds it.
raw rows
    A query over a stored table, with column j as `c{j}` in one of a few simple types, and a row number as `i`.
    A cell is one entry of such a column, as the user wrote it.
column profile
    A column's distinct cells, with the number of rows that have each.
proxy table
    A small table in memory that is made from the profiles. `tables/` infers the columns' types from it.
encoded table
    The rows encoded as in memory: feature j as `x{j}`, the target as `y` and the weight as `w`. NULL is missing.
code
    The number of a value's bin, counting from 1, or 0 for a missing value. A row's codes are packed into the 64-bit
    words `p{k}`, so that moving the row copies few columns.
histogram
    One column's sums by node and code, and by class if there are classes. It is all that the split search needs.
proxy rows
    Weighted rows in memory, each of which stands for a group of rows in the engine.
centre, residual
    A number near the mean of a node's numeric targets, and a target's difference from it, `d`. Sums of squares keep
    their precision only about a centre.

No name or cell of a user's table is ever part of the SQL that trains or scores. Columns are named by position, and
text is looked up in uploaded tables.
"""
