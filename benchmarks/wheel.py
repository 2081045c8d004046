"""Time the abi3 wheel in dist/ against the build for this Python alone, for docs/internals/building.md."""

import hashlib
import json
import os
import pickle
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np

import penjing
from benchmarks import problems
from benchmarks.figures import rewrite
from benchmarks.timing import time_text

ROOT = Path(__file__).parents[1]
N_ROUNDS = 41
SECONDS_PER_TIMING = 0.05


def _works() -> dict[str, Callable[[], object]]:
    """Large work shows the kernels' loops, and small work shows the cost of calling them."""
    large, numbers, small = problems.classes(), problems.friedman(), problems.classes(rows=150)
    fit = partial(penjing.fit, algorithm="cart", n_jobs=1)
    tree = fit(large.X, large.y, max_depth=8)
    return {
        "`cart`, 200,000 x 20, two classes, full depth": partial(fit, large.X, large.y),
        "`cart`, 200,000 x 20, regression, depth 8": partial(fit, numbers.X, numbers.y, max_depth=8),
        "`cart`, 150 x 20": partial(fit, small.X, small.y),
        "`auto`, the built-in `loans`": partial(penjing.fit, "loans", n_jobs=1),
        "Predicting 200,000 rows": partial(tree.predict, large.X, n_jobs=1),
        "Predicting one row": partial(tree.predict, large.X[:1]),
    }


def _serve() -> None:
    """Time the work that each line of input names. The first line of output says what each gives."""
    assert Path(penjing.__file__).is_relative_to(os.environ["PYTHONPATH"])
    works = _works()
    print(json.dumps({name: hashlib.sha256(pickle.dumps(work())).hexdigest() for name, work in works.items()}))
    for line in sys.stdin:
        work = works[line.strip()]
        seconds = timeit(work, number=1)
        number = int(SECONDS_PER_TIMING / seconds)
        print(timeit(work, number=number) / number if number else seconds)


def _timer(package: Path) -> subprocess.Popen[str]:
    command = [sys.executable, "-u", "-m", "benchmarks.wheel", "serve"]
    environment = os.environ | {"PYTHONPATH": str(package)}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment)


def _seconds(timer: subprocess.Popen[str], name: str) -> float:
    print(name, file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def main() -> None:
    """Print the table, and put it in the page. The builds take turns, so that the machine affects them alike."""
    (wheel,) = (ROOT / "dist").glob("*abi3*.whl")
    lines = [
        "| Work | Built for one Python | abi3 wheel | Ratio | Middle half |",
        "| ---" + " | ---:" * 4 + " |",
    ]
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(wheel).extractall(folder)
        with _timer(ROOT / "src") as own, _timer(Path(folder)) as abi3:
            results = json.loads(own.stdout.readline())
            if results != json.loads(abi3.stdout.readline()):
                raise SystemExit("The wheel gives other trees or predictions. Run `make wheel` again.")
            for name in results:
                times = np.array([[_seconds(timer, name) for timer in (own, abi3)] for _ in range(N_ROUNDS)])
                medians = " | ".join(map(time_text, np.median(times, axis=0)))
                low, ratio, high = np.percentile(times[:, 1] / times[:, 0], [25, 50, 75])
                lines.append(f"| {name} | {medians} | {ratio:.2f} | {low:.2f} to {high:.2f} |")
    print(*lines, sep="\n")
    rewrite("internals/building.md", "\n".join(lines))


if __name__ == "__main__":
    _serve() if sys.argv[1:] == ["serve"] else main()
