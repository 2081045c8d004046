"""The engine for a table in memory, which presorts its columns and runs the kernels."""
