"""Every format lays out any tree, however deep, and marks the splits that a person chose."""

from xml.etree import ElementTree

import export_cases as cases
import export_runs as runs
import pytest
from export_cases import stump
from export_runs import predictions
from helpers import forced_at_root, nodes_of, quiet

pytestmark = quiet
PMML = "{http://www.dmg.org/PMML-4_4}"


@pytest.mark.parametrize(("depth", "missing"), [(5000, "learned"), (1200, "fractional")])
def test_a_deep_chain_exports_and_runs(depth, missing):
    tree, rows = cases.chain(depth, missing)
    runs.check_python(tree, rows)
    runs.check_onnx(tree, rows)
    assert predictions(runs.in_sqlite(tree.to_sql(dialect="sqlite"), rows)) == tree.predict(rows).tolist()
    ids = {node.get("id") for node in ElementTree.fromstring(tree.to_pmml()).iter(f"{PMML}Node")}
    assert ids >= {str(node.id) for node in nodes_of(tree)}


def test_a_forced_split_is_marked():
    plain = stump([0.1, 0.7])
    forced = forced_at_root(plain)
    for export in "to_sql", "to_python", "to_pmml", "to_onnx":
        assert "person" in str(getattr(forced, export)())
        assert "person" not in str(getattr(plain, export)())
