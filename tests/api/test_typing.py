"""What an editor and a type checker see of the public API."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import penjing

# A line that ends in a comment must get an error with that code, and no other line may get one.
PROGRAM = """
from typing import assert_type

import penjing
from penjing import TreeRegressor

t = {"x": [1, 2], "y": ["a", "b"]}
tree = penjing.fit(t, "y", algorithm="cart", max_depth=3, prune=None, ignore={"z"}, missing_values=-999)
penjing.fit(t, "y", algorithm=None, class_weight="balanced", levels={"x": ["S", "M"]})
assert_type(tree, penjing.DecisionTree)
assert_type(tree.evaluate(t), penjing.Evaluation)
assert_type(tree.evaluate(t, engine="duckdb").accuracy, float)
assert_type(tree.evaluate(t).r2, float | None)
assert_type(tree.nodes[0].parent, penjing.Node | None)
assert_type(tree.rules()[0], penjing.Rule)
assert_type(penjing.compare(t, "y", ["cart", "j48"], cv=3)["cart"], penjing.CrossValidation)
assert_type(penjing.steps(t, "y", algorithm="id3", lang="zh"), penjing.Steps)
tree.predict(t, decimal=",").tolist()
penjing.fit(t, "y", **tree.settings).export("tree.svg", max_depth=2)
tree.regrow(0, t, max_depth=2, encoding="utf-8")
assert_type(penjing.TreeClassifier(algorithm=None, costs={"a": {"b": 2}}).fit(t, [0, 1]).tree_, penjing.DecisionTree)
assert_type(TreeRegressor(max_depth=2).get_depth(), int)

penjing.fit(t, max_dpth=3)  # call-arg
penjing.fit(t, algorithm="crt")  # arg-type
penjing.fit(t, max_depth="3")  # arg-type
penjing.fitt  # attr-defined
penjing.cross_validate(t, prune="later")  # arg-type
penjing.compare(t, None, {"small": {"max_depth": 2}}, algorithm="crt")  # arg-type
penjing.compare(t, algorithms=["crt"])  # list-item
penjing.steps(t, algorithm="auto")  # arg-type
penjing.steps(t, lang="fr")  # arg-type
penjing.TreeClassifier(max_dpth=3)  # call-arg
penjing.TreeClassifier(criterion="ginni")  # arg-type
TreeRegressor(class_weight="balanced")  # call-arg
tree.evaluate(t).acuracy  # attr-defined
tree.predict(t, encodng="utf-8")  # call-arg
tree.regrow(0, t, categorical=["x"])  # call-arg
tree.to_svg(direction="up")  # arg-type
tree.export("tree.svg", max_dpth=3)  # call-arg
tree.rules().to_frame("excel")  # arg-type
tree.target = "z"  # misc
"""


def test_mypy_accepts_right_calls_and_rejects_wrong_ones(tmp_path, pytestconfig):
    (tmp_path / "program.py").write_text(PROGRAM)
    # These libraries appear in no public signature, and reading them would take most of the time.
    skipped = [
        "duckdb",
        "jinja2",
        "matplotlib",
        "msgspec",
        "narwhals",
        "onnx",
        "pandas",
        "polars",
        "pyspark",
        "rich",
        "sqlglot",
    ]
    sections = ",".join(f"{name},{name}.*" for name in skipped)
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nfollow_imports = silent\n[mypy-{sections}]\nfollow_imports = skip\nfollow_imports_for_stubs = true\n"
    )
    cache = pytestconfig.rootpath / ".mypy_cache" / "public-api"
    result = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--cache-dir", cache, "program.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(Path(penjing.__file__).parents[1])},
        capture_output=True,
        text=True,
        check=False,
    )
    found = re.findall(r"^program\.py:(\d+): error: .*\[([\w-]+)\]$", result.stdout, re.MULTILINE)
    lines = enumerate(PROGRAM.splitlines(), 1)
    expected = [(str(number), line.partition("  # ")[2]) for number, line in lines if "  # " in line]
    assert found == expected, result.stdout + result.stderr


def test_dir_shows_only_what_is_public():
    assert set(dir(penjing)) == {*penjing.__all__, "TreeClassifier", "TreeRegressor", "__version__"}
    assert {"api", "options", "tree", "TYPE_CHECKING"}.isdisjoint(dir(penjing))
    with pytest.raises(AttributeError, match="fitt"):
        _ = penjing.fitt


def test_results_have_the_types_that_are_exported():
    table = penjing.datasets.load("cats")
    tree = penjing.fit(table, algorithm="cart")
    explanation = tree.explain({"weight": 8, "ear_shape": "pointy", "face_shape": "round", "whiskers": "present"})
    results = {
        penjing.Evaluation: tree.evaluate(table),
        penjing.Metrics: tree.evaluate(table),
        penjing.Comparison: (comparison := penjing.compare(table, algorithms=["cart", "rpart"], cv=2)),
        penjing.PairedTest: comparison.tests["rpart"],
        penjing.CrossValidation: comparison["cart"],
        penjing.PruningPath: tree.pruning_path(),
        penjing.PathStep: tree.pruning_path()[0],
        penjing.Rules: tree.rules(),
        penjing.Rule: tree.rules()[0],
        penjing.Rivals: tree.rivals(0),
        penjing.Rival: tree.rivals(0)[0],
        penjing.Importances: tree.importances(),
        penjing.Explanation: explanation,
        penjing.ExplanationStep: explanation.path[0],
        penjing.Change: explanation.change,
        penjing.Steps: penjing.steps(table),
    }
    assert [kind for kind, result in results.items() if not isinstance(result, kind)] == []


def test_star_import_and_help_work_without_scikit_learn():
    program = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from penjing import *\n"
        "import penjing, pydoc\n"
        "assert 'DecisionTree' in pydoc.render_doc(penjing) and 'TreeClassifier' not in dir(penjing)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
