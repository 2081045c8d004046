"""The exported PMML document."""

from xml.etree import ElementTree

from export_cases import stump
from helpers import quiet

pytestmark = quiet
PMML = "{http://www.dmg.org/PMML-4_4}"


def test_the_pmml_document_has_the_trees_nodes():
    model = ElementTree.fromstring(stump([0.1, 0.7]).to_pmml()).find(f"{PMML}TreeModel")
    assert model.get("missingValueStrategy") == "none"
    nodes = [(node.get("id"), node.get("score"), node.get("recordCount")) for node in model.iter(f"{PMML}Node")]
    assert nodes == [("0", "high", "2"), ("1", "low", "1"), ("2", "high", "1")]
