"""pip builds and installs a package that works away from the checkout."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from build_wheel import installed_pythons, smoke_test
from helpers import ROOT

pytestmark = pytest.mark.install

# What the package reads at run time, and what type checkers read.
DATA_FILES = ["locale/**/*.mo", "**/page/*.*", "datasets/*.csv", "kernels/*.pyi", "py.typed"]


def output_of(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def _unoptimised(monkeypatch):
    # An unoptimised build takes a fraction of the time, and `make setup` has already made an optimised one.
    monkeypatch.setenv("PENJING_OPTIMIZE", "0")


@pytest.fixture
def project(tmp_path):
    """A copy of the sources, with nothing built."""
    project = tmp_path / "project"
    shutil.copytree(ROOT / "src", project / "src", ignore=shutil.ignore_patterns("*.so", "*.egg-info", "__pycache__"))
    shutil.copytree(ROOT / "tools", project / "tools")
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE", "constraints.txt"):
        shutil.copy(ROOT / name, project)
    return project


@pytest.mark.skipif(sys.platform != "linux", reason="auditwheel checks only Linux wheels")
def test_the_wheel_is_abi3_and_manylinux_holds_the_data_files_and_works_with_no_compiler(project):
    # This builds the wheel from the source archive, which must hold all that the build needs.
    shown = output_of(sys.executable, "tools/build_wheel.py", cwd=project)
    versions = installed_pythons()
    assert all("penjing works on Python {}.{}.".format(*end(versions)) in shown for end in (min, max))
    (wheel,) = (project / "dist").glob("penjing-*-cp311-abi3-*manylinux*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    for pattern in DATA_FILES:
        wanted = {path.relative_to(ROOT / "src").as_posix() for path in (ROOT / "src" / "penjing").glob(pattern)}
        assert wanted, f"No file matches {pattern}."
        assert wanted <= packed
    assert {name.split(".", 1)[1] for name in packed if name.endswith(".so")} == {"abi3.so"}


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_pip_installs_a_working_command_from_git(project):
    # A data file that git ignores would be missing from a clone.
    shutil.copy(ROOT / ".gitignore", project)
    output_of("git", "init", cwd=project)
    output_of("git", "add", ".", cwd=project)
    output_of(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Copy", cwd=project
    )
    smoke_test(f"git+{project.as_uri()}", sys.executable, compiler=True)
