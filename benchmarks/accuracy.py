"""Score `auto` on the public tables in a folder, time it, and rewrite the figures in docs/reference/accuracy.md."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import penjing
from benchmarks import problems
from benchmarks.figures import rewrite
from benchmarks.public_tables import CLASS_TABLES, NUMBER_TABLES, RATE_TABLES, SKEWED_TABLES, TableSet
from benchmarks.timing import median_seconds

# Scores a tree on some rows. The keys are those that peers.json uses.
Scorer = Callable[[penjing.DecisionTree, pd.DataFrame, pd.Series], dict[str, float]]


def _rate_scores(tree: penjing.DecisionTree, features: pd.DataFrame, target: pd.Series) -> dict[str, float]:
    happened, rate = (target == tree.event).to_numpy(), tree.predict_proba(features)[:, tree.classes.index(tree.event)]
    skill = 1 - metrics.brier_score_loss(happened, rate) / happened.var()
    return {"auc": metrics.roc_auc_score(happened, rate), "brier_skill": skill}


def _accuracy(tree: penjing.DecisionTree, features: pd.DataFrame, target: pd.Series) -> dict[str, float]:
    return {"score": metrics.accuracy_score(target, tree.predict(features))}


def _r2(tree: penjing.DecisionTree, features: pd.DataFrame, target: pd.Series) -> dict[str, float]:
    return {"score": metrics.r2_score(target, tree.predict(features))}


@dataclass(frozen=True)
class Contest:
    """One table of results. A column is the options of `auto`, or the key of another tool in peers.json."""

    title: str
    tables: TableSet
    scorer: Scorer
    columns: dict[str, dict[str, Any] | str]


def _contests(folder: Path) -> list[Contest]:
    classes = TableSet(folder, folder, CLASS_TABLES, n_folds=10)
    rate_columns: dict[str, dict[str, Any] | str] = {
        "**auto**": {},
        "scikit-learn, tuned": "sklearn_tuned",
        "ctree": "ctree",
        "**auto, 12**": {"max_leaf_nodes": 12, "min_weight_fraction_leaf": 0.03},
        "scikit-learn, 12": "sklearn_12",
    }
    class_columns: dict[str, dict[str, Any] | str] = {
        "**auto**": {},
        "scikit-learn, tuned": "sklearn_ccp",
        "C5.0": "c50",
        "**auto, 8**": {"max_leaf_nodes": 8},
        "scikit-learn, 8": "sklearn_leaves8",
    }
    numbers = replace(classes, targets=NUMBER_TABLES, has_classes=False)
    rates = TableSet(folder, folder / "rates", RATE_TABLES, n_folds=5)
    return [
        Contest("AUC / Brier skill / leaves", rates, _rate_scores, rate_columns),
        Contest("Accuracy / leaves", classes, _accuracy, class_columns),
        Contest("R² / leaves", numbers, _r2, {"**auto**": {}, "scikit-learn, tuned": "sklearn_ccp"}),
    ]


def _fit(tables: TableSet, features: pd.DataFrame, target: pd.Series, **options: Any) -> penjing.DecisionTree:
    with warnings.catch_warnings(action="ignore"):
        task = "classification" if tables.has_classes else "regression"
        return penjing.fit(features, target, task=task, n_jobs=1, **options)


def _trial(contest: Contest, options: dict[str, Any], name: str) -> dict[str, float]:
    """The mean scores and leaves over a table's folds."""
    features, target = contest.tables.read(name)
    by_fold = []
    for test in contest.tables.test_folds(name, target):
        tree = _fit(contest.tables, features[~test], target[~test], **options)
        by_fold.append(contest.scorer(tree, features[test], target[test]) | {"leaves": tree.n_leaves})
    return pd.DataFrame(by_fold).mean().to_dict()


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _cell(figures: pd.Series, digits: int = 3) -> str:
    return " / ".join([*(f"{score:.{digits}f}" for score in figures.drop("leaves")), f"{figures['leaves']:.0f}"])


def _results(contest: Contest, names: list[str], pool: ProcessPoolExecutor) -> str:
    columns: dict[str, pd.DataFrame] = {}
    for title, source in contest.columns.items():
        if not isinstance(source, str):
            columns[title] = pd.DataFrame(pool.map(partial(_trial, contest, source), names), names)
        elif all(peer := [contest.tables.peers(name).get(source) for name in names]):
            columns[title] = pd.DataFrame(peer, names, columns=columns["**auto**"].columns)
    rows = [[name, *(_cell(figures.loc[name]) for figures in columns.values())] for name in names]
    rows.append(["**Mean**", *(f"**{_cell(figures.mean(), digits=4)}**" for figures in columns.values())])
    rows.append(["Median leaves", *(f"{figures['leaves'].median():.1f}" for figures in columns.values())])
    return _markdown([contest.title, *columns], rows)


def _sizes(tables: TableSet, names: list[str]) -> str:
    """How many leaves a skewed regression gets, and how small the smallest is."""
    rows = []
    for name in names:
        features, target = tables.read(name)
        for share in (1, 0.7):
            some = features.sample(frac=share, random_state=0)
            tree = _fit(tables, some, target[some.index])
            smallest = min(rule.rows for rule in tree.rules())
            rows.append([f"{name}, {share:.0%} of the rows", str(tree.n_leaves), f"{smallest:.0f}"])
    return _markdown(["Regression", "Leaves", "Rows in the smallest"], rows)


def _times() -> str:
    tables = {
        "2 classes": problems.classes,
        "10 classes": partial(problems.classes, 10),
        "regression": problems.friedman,
    }
    rows = []
    for n_rows in (5_000, 100_000):
        for name, make in tables.items():
            problem = make(rows=n_rows)
            ours = median_seconds(partial(penjing.fit, problem.X, problem.y, n_jobs=1))[0]
            peer = (DecisionTreeRegressor if problem.regression else DecisionTreeClassifier)(random_state=0)
            theirs = median_seconds(partial(peer.fit, problem.X, problem.y))[0]
            rows.append([f"{n_rows:,} x 20, {name}", f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"])
    return _markdown(["Default fit, one thread", "Seconds", "scikit-learn's one unpruned tree", "Ratio"], rows)


def _parts(folder: Path, chosen: set[str]) -> Iterator[str]:
    with ProcessPoolExecutor() as pool:
        for contest in _contests(folder):
            if names := [name for name in contest.tables.targets if name in chosen]:
                yield _results(contest, names, pool)
    if names := [name for name in SKEWED_TABLES if name in chosen]:
        yield _sizes(TableSet(folder, folder, SKEWED_TABLES, n_folds=0, has_classes=False), names)


def main() -> None:
    """Print each table of results as it comes. The page is rewritten only if every table was scored."""
    targets = CLASS_TABLES | NUMBER_TABLES | RATE_TABLES | SKEWED_TABLES
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, help="The folder that holds each table as NAME.csv, at any depth.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="Score only these tables, and only print.")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in targets]:
        parser.error(f"No table is named {unknown[0]}. Choose from {', '.join(targets)}.")
    chosen, every = set(arguments.names or targets), TableSet(arguments.folder, arguments.folder, targets, n_folds=0)
    if absent := sorted(name for name in chosen if every.path(name) is None):
        parser.error(f"{arguments.folder} has no CSV file for {', '.join(absent)}. Add them, or name the others.")
    parts = []
    for part in _parts(arguments.folder, chosen):
        parts.append(part)
        print(part, end="\n\n", flush=True)
    if not arguments.names:
        parts.append(_times())
        print(parts[-1])
        rewrite("reference/accuracy.md", "\n\n".join(parts))


if __name__ == "__main__":
    main()
