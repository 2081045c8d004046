"""Pickle a tree and both estimators with the installed release, and record their answers in a folder named for it.

Run this once per release. The files of earlier releases are never rewritten.
"""

import json
import pickle
from pathlib import Path

import pandas as pd

import penjing

penguins = pd.read_csv(penjing.datasets.load("penguins"))
features = penguins.drop(columns=["species", "body_mass_g"])
weighed = penguins["body_mass_g"].notna()
models = {
    "tree": penjing.fit(features, penguins["species"], algorithm="rpart"),
    "classifier": penjing.TreeClassifier(max_leaf_nodes=6).fit(features, penguins["species"]),
    "regressor": penjing.TreeRegressor(algorithm="cart", max_depth=3).fit(
        features[weighed], penguins["body_mass_g"][weighed]
    ),
}

# A spread of rows, some with missing values, and one with a category that training did not see.
rows = pd.concat([features.iloc[::20], features.iloc[[3, 8]], features.iloc[[200]].assign(island="Anvers")])
expected = {"rows": rows.astype(object).where(rows.notna(), None).to_dict("list")}

folder = Path(__file__).with_name(penjing.__version__)
folder.mkdir()
for name, model in models.items():
    (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, protocol=5))
    methods = [method for method in ("predict", "predict_proba", "apply") if hasattr(model, method)]
    expected[name] = {"answers": {method: getattr(model, method)(rows).tolist() for method in methods}}
    if name != "tree":
        expected[name]["parameters"] = model.get_params()
        expected[name]["feature_importances"] = model.feature_importances_.tolist()
(folder / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")
