"""Build the abi3 manylinux wheel in dist/, and test it. The arguments are the Pythons to test it on, if any."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_SUPPORTED = (3, 11)


def run(*command: object, **environment: str) -> None:
    """Run a program, and stop if it fails. It sees no package but those of its own environment."""
    subprocess.run(list(map(str, command)), env=os.environ | {"PYTHONPATH": ""} | environment, check=True)


def build(folder: Path) -> Path:
    """Build the wheel from the source archive, and let auditwheel check its symbols and give it a manylinux tag."""
    run(sys.executable, "-m", "build", "--quiet", "--no-isolation", "--outdir", folder, ROOT, PENJING_ABI3="1")
    (plain,) = folder.glob("*.whl")
    # auditwheel looks for patchelf on the path.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", folder / "checked", plain, PATH=path)
    (checked,) = (folder / "checked").glob("*.whl")
    (ROOT / "dist").mkdir(exist_ok=True)
    return Path(shutil.copy(checked, ROOT / "dist"))


def installed_pythons() -> dict[tuple[int, ...], Path]:
    """The supported Pythons that are on the path or belong to pyenv, by version."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [*map(Path, os.get_exec_path()), *pyenv.glob("versions/*/bin")]
    found = {}
    for python in [Path(sys.executable), *(path for folder in folders for path in folder.glob("python3.[0-9][0-9]"))]:
        # Debian's own Python may lack ensurepip, and pyenv has shims for the versions that are not active.
        asked = [python, "-c", "import ensurepip, sys; print(*sys.version_info[:2])"]
        version = tuple(map(int, subprocess.run(asked, capture_output=True, check=False).stdout.split()))
        if version >= OLDEST_SUPPORTED:
            found.setdefault(version, python)
    return found


def smoke_test(requirement: object, python: object, *, compiler: bool) -> None:
    """Install a wheel or a URL in a new environment, and run smoke_test.py there."""
    with tempfile.TemporaryDirectory() as folder:
        programs = Path(folder) / "bin"
        run(python, "-m", "venv", folder)
        install = [programs / "pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
        run(*install, requirement, **{} if compiler else {"PATH": str(programs), "CC": "false", "CXX": "false"})
        run(programs / "python", ROOT / "tools" / "smoke_test.py")


def main() -> None:
    """Build, check and test the wheel."""
    with tempfile.TemporaryDirectory() as folder:
        wheel = build(Path(folder))
    if not (pythons := sys.argv[1:]):
        found = installed_pythons()
        pythons = [found[version] for version in sorted({min(found), max(found)})]
    for python in pythons:
        smoke_test(wheel, python, compiler=False)
    print(f"Built {wheel}")


if __name__ == "__main__":
    main()
