import numpy as np
import pytest
from helpers import fit_like, oracles, read_columns, read_json


def assert_same(tree, root):
    pairs = [(tree.root, root)]
    for ours, weka in pairs:
        assert (ours.column, ours.threshold) == (weka.get("attribute"), weka.get("threshold"))
        assert ours.counts.tolist() == pytest.approx(weka["counts"], abs=1e-8)
        # Weka's Id3 gives an empty leaf no class.
        assert ours.prediction == weka["class"] or (weka["class"] is None and not ours.weight)
        pairs += zip(ours.children, weka.get("children", []), strict=True)


@pytest.mark.parametrize("path", oracles("id3.json", "j48.json", "j48-unpruned.json"))
def test_the_tree_is_wekas_node_for_node(path):
    weka = read_json(path)
    tree, table = fit_like(path, algorithm=path.stem[:3], prune="none" if "unpruned" in path.stem else None)
    assert_same(tree, weka["tree"])
    assert tree.n_leaves == weka["leaves"]
    predicted = tree.predict(table)
    assert (predicted == np.array(list(read_columns(table).values())[-1])).sum() == weka["train_correct"]
    if "predictions" in weka:
        assert predicted.tolist() == weka["predictions"]["class"]
        np.testing.assert_allclose(tree.predict_proba(table), weka["predictions"]["proba"], atol=1e-8)
