"""Engines hold the rows and count them for the grower: in memory, or by SQL inside DuckDB or Spark."""
