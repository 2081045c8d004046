"""Metrics on a table, and the folds that hold rows out."""
