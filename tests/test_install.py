import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT

import penjing
from penjing.kernels import moving


def call(*command, cwd=None, **environment):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | environment
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )


def must(*command, **where):
    done = call(*command, **where)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_working_command_outside_the_checkout(source, tmp_path):
    if source == "git" and not shutil.which("git"):
        pytest.skip("git is not installed")
    project = tmp_path / "project"
    shutil.copytree(ROOT / "src", project / "src", ignore=shutil.ignore_patterns("*.so", "*.egg-info", "__pycache__"))
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    if source == "wheel":
        # By way of the source archive, which must hold all that the build needs.
        must(sys.executable, "-m", "build", "--no-isolation", project)
        (wanted,) = (project / "dist").glob("*.whl")
    else:
        for command in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Copy"],
        ):
            must("git", *command, cwd=project)
        wanted = f"git+{project.as_uri()}"
    must(sys.executable, "-m", "venv", tmp_path / "env")
    must(tmp_path / "env/bin/pip", "install", "--constraint", ROOT / "constraints.txt", wanted)
    printed = must(
        tmp_path / "env/bin/penjing", "fit", "watermelon-2.0", "--algorithm", "id3", cwd=tmp_path, PYTHONUTF8="1"
    )
    assert "9 leaves, depth 4" in printed
    assert "need scikit-learn" in call(tmp_path / "env/bin/python", "-c", "from penjing import TreeClassifier").stderr


def test_the_package_refuses_to_start_without_its_build(tmp_path):
    shutil.copytree(penjing.__path__[0], tmp_path / "penjing", ignore=shutil.ignore_patterns("cuts.*.so", "cuts.*.pyd"))
    assert "cuts is not compiled" in call(sys.executable, "-c", "import penjing", cwd=tmp_path).stderr


def test_importing_loads_numpy_and_nothing_else_heavy():
    loaded = set(must(sys.executable, "-c", "import penjing, sys; print(*sys.modules)").split())
    assert not loaded & {
        "pandas",
        "polars",
        "pyarrow",
        "narwhals",
        "duckdb",
        "sklearn",
        "chardet",
        "typer",
        "rich",
        "Cython",
    }


if os.environ.get("PENJING_BOUNDSCHECK"):

    def test_the_checked_build_is_the_one_under_test():
        with pytest.raises(IndexError):
            moving.heaviest(np.ones(1), np.array([0, 5]), np.empty(1, np.int32))
