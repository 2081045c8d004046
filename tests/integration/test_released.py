"""Whatever has been released keeps working."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, read_json
from public_surface import current_facts, listed_facts
from sklearn.base import clone

import penjing

RELEASES = sorted(path.parent for path in (DATA / "released").glob("*/expected.json"))

# These defaults now follow PENJING_LANG. They are still English without it, as tests/views/test_languages.py shows.
NOW_BY_VARIABLE = {"penjing.steps(lang): keyword-only, default 'en'", "penjing steps --lang: value, default 'en'"}

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
# scikit-learn warns about any estimator that was pickled under another of its versions.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module")
def facts():
    return current_facts()


@pytest.mark.xdist_group("surface")
def test_every_listed_name_parameter_flag_and_key_still_exists(facts):
    # A call that gave a required parameter still works once that has a default.
    lost = sorted(
        listed_facts() - facts - {re.sub(", default .*", ", required", fact) for fact in facts} - NOW_BY_VARIABLE
    )
    assert not lost, "\n".join(["These are public, and have gone or changed:", *lost])


@pytest.mark.xdist_group("surface")
def test_everything_public_is_listed(facts):
    new = sorted(facts - listed_facts())
    assert not new, "\n".join(["Make these private, or commit to them with `make surface`:", *new])


def unpickled(release, name):
    return pickle.loads((release / f"{name}.pickle").read_bytes())


@each_release
@pytest.mark.parametrize("name", ["tree", "classifier", "regressor"])
def test_a_released_pickle_loads_and_gives_the_same_answers(release, name):
    expected, model = read_json(release / "expected.json"), unpickled(release, name)
    for method, answers in expected[name]["answers"].items():
        found = getattr(model, method)(pd.DataFrame(expected["rows"]))
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, answers, rtol=1e-12)
        else:
            assert found.tolist() == answers


@each_release
@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_a_released_estimator_keeps_its_parameters_and_importances_and_can_be_cloned(release, name):
    expected, estimator = read_json(release / "expected.json")[name], unpickled(release, name)
    assert clone(estimator).get_params().items() >= expected["parameters"].items()
    np.testing.assert_allclose(estimator.feature_importances_, expected["feature_importances"], rtol=1e-12)


@pytest.mark.parametrize("module", [b"penjing.tables.sources", b"penjing.datasets"])
def test_a_pickled_estimator_can_hold_a_built_in_table(module):
    # Such a pickle holds the table's path, so it is made here. Release 0.1.0 named the first of these modules.
    validation = penjing.datasets.load("watermelon-2.0-validation")
    written = pickle.dumps(penjing.TreeClassifier(prune="post", validation=validation), protocol=0)
    assert b"penjing.datasets\nDataset" in written
    assert pickle.loads(written.replace(b"penjing.datasets\n", module + b"\n")).validation == validation
