"""The exported ONNX model."""

import json

import export_cases as cases
import export_runs as runs
import numpy as np
import pytest
from helpers import quiet

pytestmark = quiet


def test_the_onnx_model_describes_its_inputs():
    session = runs.session_of(cases.SPECIAL["costs"]("learned")[0])
    assert [(port.name, port.type) for port in session.get_inputs()] == [
        ("x", "tensor(double)"),
        ("city", "tensor(string)"),
    ]
    assert [port.name for port in session.get_outputs()] == ["prediction", "leaf", "probabilities"]
    metadata = session.get_modelmeta().custom_metadata_map
    assert (metadata["missing_number"], json.loads(metadata["classes"])) == ("NaN", ["a", "b", "c"])
    assert "empty string" in metadata["missing_text"]


@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_onnx_takes_no_rows_or_one_blank_row(missing):
    tree, _ = cases.SPECIAL["costs"](missing)
    runs.check_onnx(tree, {"x": [None], "city": [None]})
    found = runs.session_of(tree).run(None, {"x": np.zeros(0), "city": np.zeros(0, object)})
    assert [array.shape for array in found] == [(0,), (0,), (0, 3)]
