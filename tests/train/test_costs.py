import numpy as np
import pytest
from helpers import shape

import penjing

# At x = 2, one loan in four goes bad.
LOANS = {"x": [1] * 40 + [2] * 40, "y": ["good"] * 70 + ["bad"] * 10}
COSTS = {"bad": {"good": 5}}


@pytest.mark.parametrize("options", [{"algorithm": name} for name in ("cart", "j48", "rpart", "auto")], ids=str)
def test_costs_steer_labels_and_pruning_and_leave_probabilities_true(options, tmp_path):
    plain = penjing.fit(LOANS, "y", **options)
    assert plain.predict({"x": [1, 2]}).tolist() == ["good", "good"]
    assert plain.n_leaves == (2 if options["algorithm"] in ("cart", "auto") else 1)
    penjing.fit(LOANS, "y", costs=COSTS, **options).save(tmp_path / "m.json")
    tree = penjing.load(tmp_path / "m.json")
    assert tree.predict({"x": [1, 2]}).tolist() == ["good", "bad"]
    smoothing = 0.03 if options["algorithm"] == "auto" else 0
    assert tree.predict_proba({"x": [1, 2]})[:, 0] == pytest.approx([0, 0.25], abs=smoothing)
    scores = tree.evaluate(LOANS)
    assert (scores.cost, scores.baseline.cost) == (30 / 80, 50 / 80)


@pytest.mark.parametrize("prune", ["pre", "post"])
def test_costs_judge_validation_rows(prune):
    assert penjing.fit(LOANS, "y", algorithm="cart", prune=prune, validation=LOANS, costs=COSTS).n_leaves == 2


def test_a_class_weight_is_a_weight_on_each_row_of_the_class():
    penguins = penjing.datasets.load("penguins")
    species = np.loadtxt(penguins, str, delimiter=",", skiprows=1)[:, -1]
    by_rows = penjing.fit(penguins, algorithm="cart", sample_weight=np.where(species == "Gentoo", 3, 1))
    assert shape(penjing.fit(penguins, algorithm="cart", class_weight={"Gentoo": 3})) == shape(by_rows)
    balanced = penjing.fit(penguins, algorithm="cart", class_weight="balanced")
    assert balanced.root.counts.tolist() == pytest.approx([344 / 3] * 3)


def test_classes_that_are_numbers_can_be_named_as_text():
    assert penjing.fit({"x": [1, 1, 1]}, [0, 0, 1], costs={"1": {"0": 3}}).root.prediction == 1
