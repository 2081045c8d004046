"""pip builds and installs a package that works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers import ROOT

pytestmark = pytest.mark.install

# What the package reads at run time, and what type checkers read.
DATA_FILES = ["locale/**/*.mo", "**/page/*.*", "datasets/*.csv", "kernels/*.pyi", "py.typed"]


def call(*command, cwd=None):
    # An unoptimised build takes a fraction of the time, and `make setup` has already made an optimised one.
    environment = os.environ | {"PENJING_OPTIMIZE": "0", "PYTHONUTF8": "1"}
    environment.pop("PYTHONPATH", None)
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False
    )


def output_of(*command, cwd=None):
    done = call(*command, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    """A copy of the sources, with nothing built."""
    project = tmp_path / "project"
    shutil.copytree(ROOT / "src", project / "src", ignore=shutil.ignore_patterns("*.so", "*.egg-info", "__pycache__"))
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    return project


def assert_installs_and_works(requirement, folder):
    programs = folder / "env" / "bin"
    output_of(sys.executable, "-m", "venv", folder / "env")
    output_of(programs / "pip", "install", "--constraint", ROOT / "constraints.txt", requirement)

    def penjing(command):
        return output_of(programs / "penjing", *command.split(), cwd=folder)

    assert "9 leaves, depth 4" in penjing("fit watermelon-2.0 --algorithm id3 -o tree.json")
    assert "信息增益" in penjing("steps watermelon-2.0 --algorithm id3 --lang zh")
    penjing("export tree.json -o report.html")
    assert "need scikit-learn" in call(programs / "python", "-c", "from penjing import TreeClassifier").stderr


def test_a_wheel_holds_the_data_files_and_installs_a_working_command(project, tmp_path):
    # This builds the wheel from the source archive, which must hold all that the build needs.
    output_of(sys.executable, "-m", "build", "--no-isolation", project)
    (wheel,) = (project / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    for pattern in DATA_FILES:
        wanted = {path.relative_to(ROOT / "src").as_posix() for path in (ROOT / "src" / "penjing").glob(pattern)}
        assert wanted, f"No file matches {pattern}."
        assert wanted <= packed
    assert_installs_and_works(wheel, tmp_path)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_pip_installs_a_working_command_from_git(project, tmp_path):
    # A data file that git ignores would be missing from a clone.
    shutil.copy(ROOT / ".gitignore", project)
    output_of("git", "init", cwd=project)
    output_of("git", "add", ".", cwd=project)
    output_of(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Copy", cwd=project
    )
    assert_installs_and_works(f"git+{project.as_uri()}", tmp_path)
