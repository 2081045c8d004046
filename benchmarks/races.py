"""The comparisons of fitting and predicting in memory."""

import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

import penjing
from benchmarks import learners, problems
from benchmarks.timing import Race, Timed, in_fresh_process, median_seconds

DEPTHS = {"depth 8": 8, "fully grown": None}
SKLEARN = "scikit-learn"
LARGE_ROWS = 2_000_000


@cache
def _plain(n_classes: int, criterion: str, depth: int | None) -> tuple[Timed, Timed]:
    problem, options = problems.classes(n_classes), {"criterion": criterion, "max_depth": depth}
    return learners.ours(problem, **options), learners.scikit_learn(problem, **options)


def cart() -> Iterator[Race]:
    """Classification, against scikit-learn."""
    for n_classes in (2, 10):
        for criterion in ("gini", "entropy"):
            for size, depth in DEPTHS.items():
                yield Race(f"{criterion}, {n_classes} classes, {size}", SKLEARN, *_plain(n_classes, criterion, depth))


def others() -> Iterator[Race]:
    """Two classes, against the other compiled learners. Each meets the criterion that it uses itself."""
    peers = {"YDF": learners.yggdrasil, "XGBoost exact": learners.xgboost_exact, "LightGBM": learners.light_gbm}
    for peer, learner in peers.items():
        criterion = "entropy" if peer == "YDF" else "gini"
        for size, depth in DEPTHS.items():
            ours = learners.ours(problems.classes(), criterion=criterion, max_depth=depth)
            yield Race(f"{criterion}, 2 classes, {size}", peer, ours, learner(problems.classes(), depth))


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
            yield Race(f"{name}, {size}", SKLEARN, *timed)


def originals() -> Iterator[Race]:
    """`j48` and `rpart`, against the tools whose trees they give."""
    problem = problems.classes()
    if learners.WEKA_JAR.exists():
        yield Race("j48, pruned", "Weka", learners.ours(problem, algorithm="j48"), learners.weka(problem))
    sizes = {"defaults": (0.01, 30, 20, 7), "depth 8": (0, 8, 2, 1), "fully grown": (0, 30, 2, 1)}
    for size, values in sizes.items() if learners.has_rpart() else ():
        options = dict(zip(("cp", "max_depth", "min_samples_split", "min_samples_leaf"), values, strict=True))
        ours = learners.ours(problem, algorithm="rpart", **options)
        yield Race(f"rpart, {size}", "rpart", ours, learners.rpart(problem, **options))


def pruning() -> Iterator[Race]:
    """Six trees and a choice of size, against one tree."""
    for size, depth in DEPTHS.items():
        ours = learners.ours(problems.classes(), prune="cv", cv=5, max_depth=depth)
        yield Race(f"prune=cv, 5 folds, {size}", f"one {SKLEARN} fit", ours, _plain(2, "gini", depth)[1])


def small() -> Iterator[Race]:
    """Short tables, where the cost of a call counts."""
    iris = load_iris(return_X_y=True)
    tables = {"iris, 150 x 4": problems.Problem(*iris, *iris), "150 rows": problems.classes(rows=150)}
    for name, problem in (tables | {"1,000 rows": problems.classes(rows=1000)}).items():
        yield Race(name, SKLEARN, learners.ours(problem), learners.scikit_learn(problem))


def predicting() -> Iterator[Race]:
    """Many rows, and one."""
    problem, rows = problems.classes(), problems.classes(rows=1_000_000).X
    for size, depth in DEPTHS.items():
        ours = partial(penjing.fit(problem.X, problem.y, algorithm="cart", max_depth=depth).predict, n_jobs=1)
        theirs = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(problem.X, problem.y).predict
        for name, some in (("1,000,000 rows", rows), ("one row", rows[:1])):
            timed = (Timed(median_seconds(partial(predict, some))[0]) for predict in (ours, theirs))
            yield Race(f"predict {name}, {size}", SKLEARN, *timed)


def threads() -> Iterator[Race]:
    """Two threads against one."""
    for size, depth in DEPTHS.items():
        timed = (learners.ours(problems.classes(), max_depth=depth, n_jobs=n_jobs) for n_jobs in (2, 1))
        yield Race(f"two threads, {size}", "penjing, one thread", *timed)


def large() -> Iterator[Race]:
    """2,000,000 rows, against LightGBM."""
    for name, make in {"2 classes": problems.classes, "regression": problems.friedman}.items():
        problem = make(rows=LARGE_ROWS)
        timed = learners.ours(problem, max_depth=8), learners.light_gbm(problem, 8)
        yield Race(f"{LARGE_ROWS:,} rows, {name}, depth 8", "LightGBM", *timed)


def _peak(problem: problems.Problem, depth: int | None, repeats: int = 1) -> tuple[float, float]:
    """In a fresh process: the memory that a fit adds, as a multiple of its input; and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "table.npz"), X=problem.X, y=problem.y)
        added, seconds = in_fresh_process("fit", path, depth or "", repeats)
    return added / (repeats * problem.X.nbytes), seconds


def scaling() -> Iterator[tuple[str, str]]:
    """What was measured, and its figure, for time and memory as the table grows."""
    for name, make in {"2 classes": problems.classes, "regression": problems.friedman}.items():
        short, long = (learners.ours(problem, max_depth=8).seconds for problem in (make(), make(rows=LARGE_ROWS)))
        yield f"Time for 2,000,000 rows over that for 200,000, {name}, depth 8", f"{long / short:.1f}"
    for problem in (problems.classes(), problems.classes(rows=LARGE_ROWS)):
        for size, depth in DEPTHS.items():
            what = f"Peak memory added over the input's, {len(problem.y):,} rows, {size}"
            yield what, f"{_peak(problem, depth)[0]:.2f}"
    multiple, seconds = _peak(problem, 8, repeats=5)
    yield "10,000,000 x 20, depth 8", f"{1.6 * (1 + multiple):.1f} GB with its input, {seconds:.0f} s"


RACES = {
    race.__name__: race for race in (cart, others, variations, large, originals, pruning, small, predicting, threads)
}
