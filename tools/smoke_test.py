"""Check that an installed penjing works. Run it with the Python that penjing is installed in; it needs nothing else."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

PENJING = Path(sysconfig.get_path("scripts")) / "penjing"


def output_of(arguments: str) -> str:
    """What a command prints. It must succeed."""
    return subprocess.run([PENJING, *arguments.split()], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def check_commands() -> None:
    """The kernels, the built-in tables, the catalogue and the report's files are all there."""
    # These are figure 4.4 of the book, and the size of rpart's own tree.
    assert "9 leaves, depth 4" in output_of("fit watermelon-2.0 --algorithm id3")
    assert "4 leaves, depth 2" in output_of("fit penguins --algorithm rpart")
    assert "信息增益" in output_of("steps watermelon-2.0 --algorithm id3 --lang zh")
    assert json.loads(output_of("fit loans --json -o loans.json"))["leaves"] > 1
    output_of("export loans.json -o report.html")
    output_of("export loans.json -o loans.png")
    if find_spec("sklearn") is None:
        asked = [sys.executable, "-c", "from penjing import TreeClassifier"]
        assert b"need scikit-learn" in subprocess.run(asked, capture_output=True, check=False).stderr


def check_workbench() -> None:
    """The workbench serves its page, and answers with the tree that it was given."""
    command = [PENJING, "workbench", "loans", "--model", "loans.json", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address, token = server.stdout.readline().split()[-1].split("#")
            fetch = build_opener(ProxyHandler({})).open

            def ask(**message: object) -> dict:
                request = Request(f"{address}message", json.dumps(message).encode(), {"X-Penjing-Token": token})
                return json.loads(fetch(request, timeout=60).readline())

            for name in ("", "page.css", "workbench/page/app.js"):
                assert fetch(address + name, timeout=60).read()
            reply = ask(type="show")
            while "job" in reply:
                reply = ask(type="wait", job=reply["job"])
            assert "error" not in reply and "debt_ratio" in json.dumps(reply), reply
        finally:
            server.terminate()


def main() -> None:
    """Run the checks in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(PYTHONUTF8="1", PENJING_LANG="en", XDG_STATE_HOME=folder)
        try:
            check_commands()
            check_workbench()
        finally:
            os.chdir(Path.home())
    print(f"penjing works on Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    main()
