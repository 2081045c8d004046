"""The allowed values of each argument that takes one of a few words.

Editors and type checkers read these types, and `kinds.Choice.of` makes the run-time check from them.
"""

from typing import Literal

Algorithm = Literal["auto", "id3", "c45", "cart", "j48", "rpart", "chaid"]
CategoricalSplits = Literal["multiway", "one_vs_rest", "subset"]
Criterion = Literal["entropy", "gain_ratio", "gini", "squared_error", "poisson"]
CvRule = Literal["min", "1se"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
EngineName = Literal["memory", "duckdb", "spark"]
MissingMethod = Literal["fractional", "learned", "surrogate"]
PruningMethod = Literal["none", "pre", "post", "pessimistic", "cv"]
Scoring = Literal["accuracy", "brier", "log_loss", "auc"]
TaskName = Literal["classification", "regression"]

# The arguments of views.
Direction = Literal["auto", "down", "right"]
FrameLibrary = Literal["pandas", "polars", "pyarrow"]
Language = Literal["en", "zh"]
NodeFigure = Literal["counts", "impurity", "gain", "id"]
# `auto` searches over many trees, so it has no steps to show.
StepsAlgorithm = Literal["id3", "c45", "cart", "j48", "rpart", "chaid"]
OtherLevels = Literal["own", "unseen"]
