"""Every comparison, with its target."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

import penjing
from benchmarks import learners, problems
from benchmarks.timing import Race, Timed, median_seconds

DEPTHS = {"depth 8": 8, "fully grown": None}
SKLEARN = "scikit-learn"
SKLEARN_SCRIPT = """
import pickle, sys
import pandas
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier, export_text
X = pandas.read_csv(sys.argv[1])
y = X.pop("target")
tree = DecisionTreeClassifier().fit(X, y)
print(export_text(tree, feature_names=list(X)), tree.score(X, y), cross_val_score(tree, X, y).mean())
pickle.dump(tree, open(sys.argv[2], "wb"))
"""


@cache
def _plain(n_classes: int, criterion: str, depth: int | None) -> tuple[Timed, Timed]:
    problem, options = problems.classes(n_classes), {"criterion": criterion, "max_depth": depth}
    return learners.ours(problem, **options), learners.scikit_learn(problem, **options)


def cart() -> Iterator[Race]:
    """Classification, against scikit-learn."""
    for n_classes in (2, 10):
        for criterion in ("gini", "entropy"):
            for size, depth in DEPTHS.items():
                yield Race(
                    f"{criterion}, {n_classes} classes, {size}", SKLEARN, 20, *_plain(n_classes, criterion, depth)
                )


def others() -> Iterator[Race]:
    """Two classes, against the other compiled learners. Each meets the criterion that it uses itself."""
    peers = {"YDF": learners.yggdrasil, "XGBoost exact": learners.xgboost_exact, "LightGBM": learners.light_gbm}
    for peer, learner in peers.items():
        criterion = "entropy" if peer == "YDF" else "gini"
        for size, depth in DEPTHS.items():
            ours = learners.ours(problems.classes(), criterion=criterion, max_depth=depth)
            yield Race(f"{criterion}, 2 classes, {size}", peer, 3, ours, learner(problems.classes(), depth))


def variations() -> Iterator[Race]:
    """Other kinds of table, against scikit-learn."""
    tables = {
        "regression": problems.friedman,
        "sample weights": problems.weighted,
        "8 distinct values": problems.eight_values,
    }
    for name, make in (tables | ({"adult as a frame": problems.adult} if problems.ADULT.exists() else {})).items():
        problem = make()
        for size, depth in DEPTHS.items():
            timed = learners.ours(problem, max_depth=depth), learners.scikit_learn(problem, max_depth=depth)
            yield Race(f"{name}, {size}", SKLEARN, 12 if name in tables else 10, *timed)


def originals() -> Iterator[Race]:
    """`j48` and `rpart`, against the tools whose trees they give."""
    problem = problems.classes()
    if learners.WEKA_JAR.exists():
        yield Race("j48, pruned", "Weka", 30, learners.ours(problem, algorithm="j48"), learners.weka(problem))
    sizes = {"defaults": (0.01, 30, 20, 7), "depth 8": (0, 8, 2, 1), "fully grown": (0, 30, 2, 1)}
    for size, values in sizes.items() if learners.has_rpart() else ():
        options = dict(zip(("cp", "max_depth", "min_samples_split", "min_samples_leaf"), values, strict=True))
        ours = learners.ours(problem, algorithm="rpart", **options)
        yield Race(f"rpart, {size}", "rpart", 5, ours, learners.rpart(problem, **options))


def pruning() -> Iterator[Race]:
    """Six trees and a choice of size, against one tree."""
    for size, depth in DEPTHS.items():
        ours = learners.ours(problems.classes(), prune="cv", cv=5, max_depth=depth)
        yield Race(f"prune=cv, 5 folds, {size}", f"one {SKLEARN} fit", 3, ours, _plain(2, "gini", depth)[1])


def small() -> Iterator[Race]:
    """Short tables, where the cost of a call counts."""
    iris = load_iris(return_X_y=True)
    tables = {"iris, 150 x 4": problems.Problem(*iris, *iris), "150 rows": problems.classes(rows=150)}
    for name, problem in (tables | {"1,000 rows": problems.classes(rows=1000)}).items():
        yield Race(name, SKLEARN, 1 if name in tables else 3, learners.ours(problem), learners.scikit_learn(problem))


def predicting() -> Iterator[Race]:
    """Many rows, and one."""
    problem, rows = problems.classes(), problems.classes(rows=1_000_000).X
    for size, depth in DEPTHS.items():
        ours = partial(penjing.fit(problem.X, problem.y, algorithm="cart", max_depth=depth).predict, n_jobs=1)
        theirs = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(problem.X, problem.y).predict
        for name, some, target in (("1,000,000 rows", rows, 2), ("one row", rows[:1], 3)):
            timed = (Timed(median_seconds(partial(predict, some))[0]) for predict in (ours, theirs))
            yield Race(f"predict {name}, {size}", SKLEARN, target, *timed)


def threads() -> Iterator[Race]:
    """Two threads against one."""
    for size, depth in DEPTHS.items():
        timed = (learners.ours(problems.classes(), max_depth=depth, n_jobs=n_jobs) for n_jobs in (2, 1))
        yield Race(f"two threads, {size}", "penjing, one thread", 1.6, *timed)


def command() -> Iterator[Race]:
    """A whole process that reads iris, fits, prints, cross-validates and saves."""
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "iris.csv"), Path(folder, "model")
        load_iris(as_frame=True).frame.to_csv(data, index=False)
        ours = [
            Path(sys.executable).with_name("penjing"),
            "fit",
            data,
            "-t",
            "target",
            "--algorithm",
            "cart",
            "-o",
            model,
        ]
        runs = (ours, [sys.executable, "-c", SKLEARN_SCRIPT, data, model])
        timed = (
            Timed(median_seconds(partial(subprocess.run, run, capture_output=True, check=True))[0]) for run in runs
        )
        yield Race("penjing fit on iris, whole process", f"{SKLEARN} script", 2, *timed)


def _peak(problem: problems.Problem, depth: int | None, repeats: int = 1) -> tuple[float, float]:
    """In a fresh process: the memory that a fit adds, as a multiple of its input; and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "table.npz"), X=problem.X, y=problem.y)
        run = [sys.executable, "-m", "benchmarks.memory", path, str(depth or ""), str(repeats)]
        multiple, seconds = subprocess.run(run, capture_output=True, text=True, check=True).stdout.split()
    return float(multiple), float(seconds)


def scaling() -> Iterator[tuple[str, str, str]]:
    """(What, target, figure) for time and memory as the table grows."""
    short, long = problems.classes(), problems.classes(rows=2_000_000)
    growth = learners.ours(long, max_depth=8).seconds / learners.ours(short, max_depth=8).seconds
    yield "Time for 2,000,000 rows over that for 200,000, depth 8", "at most 16", f"{growth:.1f}"
    for problem in (short, long):
        for size, depth in DEPTHS.items():
            yield (
                f"Peak memory added over the input's, {len(problem.y):,} rows, {size}",
                "at most 1.5",
                f"{_peak(problem, depth)[0]:.2f}",
            )
    multiple, seconds = _peak(long, 8, repeats=5)
    yield "10,000,000 x 20, depth 8", "fits in 24 GB", f"{1.6 * (1 + multiple):.1f} GB with its input, {seconds:.0f} s"


RACES = {
    race.__name__: race for race in (cart, others, variations, originals, pruning, small, predicting, threads, command)
}
