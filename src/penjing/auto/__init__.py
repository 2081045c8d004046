"""The search behind `auto`, the default algorithm. docs/reference/auto.md describes the method."""
