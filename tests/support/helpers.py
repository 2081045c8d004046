import csv
import json
import re
from functools import cache
from pathlib import Path

import pytest
from command_line import run as run
from command_line import run_process as run_process

import penjing
from penjing.tree.fit_info import ChosenBy
from penjing.tree.operations import with_chosen_by

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
REFERENCE = ROOT.parent / "shared" / "reference"
COMMITTED_REFERENCE = DATA / "reference"
needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference tables in ../shared are not here")
quiet = pytest.mark.filterwarnings("ignore::penjing.DataWarning")


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_columns(path):
    with open(path, encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return {name: [cell or None for cell in cells] for name, cells in zip(header, zip(*rows, strict=True), strict=True)}


def oracles(*patterns):
    """Each matching oracle file as a test parameter: those in this repository, then those in ../shared.

    Without ../shared, one parameter that skips stands for its files.
    """

    def found_in(folder, prefix):
        paths = sorted(path for pattern in patterns for path in folder.glob(f"**/oracles/*/{pattern}"))
        return [pytest.param(path, id=f"{prefix}/{oracle_name(path)}") for path in paths]

    shared = found_in(REFERENCE, "shared") or [pytest.param(None, id="shared", marks=needs_reference)]
    return found_in(COMMITTED_REFERENCE, "committed") + shared


def oracle_name(path):
    return f"{path.parent.name}/{path.stem}"


@cache
def reference_table(name, folder=REFERENCE):
    """A reference table's path, its target, and the options that declare its types and orders."""
    entry = read_json(folder / "datasets.json")[name]
    options = {"features": entry["features"], "levels": entry["categorical"], "classes": entry["classes"]}
    return folder / entry["file"], entry["target"], options | {"task": entry["task"]}


def fit_like(oracle_path, **options):
    path, target, declared = reference_table(oracle_path.parent.name, oracle_path.parents[2])
    return penjing.fit(path, target, **declared, **options), path


def nodes_of(tree):
    found = [tree.root]
    for node in found:
        found += node.children
    return found


def leaves_of(tree):
    return [node for node in nodes_of(tree) if node.is_leaf]


def shape(tree):
    """What makes two trees the same, to nine digits."""
    return [
        (node.condition, node.column, float(f"{node.weight:.9g}"), rounded(node.prediction)) for node in nodes_of(tree)
    ]


def rounded(value):
    return pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value


def saved(tree, folder):
    tree.save(folder / "saved.json")
    return read_json(folder / "saved.json")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def forced_at_root(tree):
    inner = tree._tree
    return penjing.DecisionTree(with_chosen_by(inner, inner.ids == 0, ChosenBy.HAND))
