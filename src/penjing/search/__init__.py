"""Whatever puts growing and pruning together, or grows more than once."""
