"""The search behind `auto`, the default algorithm. docs/auto.md describes the method."""
