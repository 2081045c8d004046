"""Metrics and folds."""
