import csv
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import penjing

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
REFERENCE = ROOT.parent / "shared" / "reference"
needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference tables in ../shared are not here")
quiet = pytest.mark.filterwarnings("ignore::penjing.DataWarning")


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_columns(path):
    with open(path, encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return {name: [cell or None for cell in cells] for name, cells in zip(header, zip(*rows, strict=True), strict=True)}


def oracles(*patterns):
    """Each matching oracle file as a test parameter; one that skips if there are none."""
    paths = sorted(path for pattern in patterns for path in REFERENCE.glob(f"**/oracles/*/{pattern}"))
    return [pytest.param(path, id=f"{path.parent.name}/{path.stem}") for path in paths] or [None]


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


def run(*arguments, stdin=None, cwd=None):
    command = [sys.executable, "-m", "penjing", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, check=False)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done
