"""The public tables that `auto` is scored on. docs/reference/accuracy.md says where each comes from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

# Each table's target column.
CLASS_TABLES = {
    "labor": "class",
    "iris": "class",
    "glass": "Type",
    "breast-cancer": "Class",
    "penguins": "species",
    "colic": "surgical_lesion",
    "vote": "Class",
    "soybean": "class",
    "diabetes": "class",
    "credit-g": "class",
    "car": "class",
    "segment": "class",
    "hypothyroid": "Class",
    "mushroom": "class",
    "adult": "income",
}
NUMBER_TABLES = {
    "servo": "rise_time",
    "cpu": "PRP",
    "auto-mpg": "mpg",
    "concrete": "compressive_strength",
    "abalone": "Rings",
}
RATE_TABLES = {
    **{name: CLASS_TABLES[name] for name in ("breast-cancer", "colic", "diabetes", "credit-g")},
    "remote-work": "Remote",
    "telco": "churn",
    "lending-club": "Class",
    "adult": "income",
}
SKEWED_TABLES = {"ames": "Sale_Price"}


@dataclass(frozen=True)
class TableSet:
    """Some tables that are scored alike. `notes` is the folder that may hold their folds and other tools' scores."""

    folder: Path
    notes: Path
    targets: dict[str, str]
    n_folds: int
    has_classes: bool = True

    def path(self, name: str) -> Path | None:
        """A table's file, at any depth in the folder."""
        return min(self.folder.rglob(f"{name}.csv"), key=lambda path: len(path.parts), default=None)

    def read(self, name: str) -> tuple[pd.DataFrame, pd.Series]:
        """A table's features and its target. Only an empty cell is missing."""
        features = pd.read_csv(self.path(name), keep_default_na=False, na_values=[""])
        return features, features.pop(self.targets[name])

    def _note(self, file: str) -> Any:
        path = self.notes / file
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}

    def test_folds(self, name: str, target: pd.Series) -> list[np.ndarray]:
        """A mask of each fold's test rows: from folds.json if that has the table, and otherwise drawn with seed 0."""
        if fold_of := self._note("folds.json").get(name):
            return [np.array(fold_of) == fold for fold in range(self.n_folds)]
        splitter = (StratifiedKFold if self.has_classes else KFold)(self.n_folds, shuffle=True, random_state=0)
        return [np.isin(np.arange(len(target)), test) for _, test in splitter.split(target, target)]

    def peers(self, name: str) -> dict[str, dict[str, float]]:
        """The figures that peers.json gives for other tools on a table."""
        return self._note("peers.json").get("tables", {}).get(name, {})
