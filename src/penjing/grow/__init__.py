"""Recipes, the one grower, and the source that counts rows in memory."""
