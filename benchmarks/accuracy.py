"""Score `auto` on the reference tables and folds, time it, and rewrite the figures in docs/auto.md.

With the names of tables, only those are scored, and the figures are only printed.
"""

import json
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import penjing
from benchmarks import learners, problems
from benchmarks.timing import median_seconds

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT.parent / "shared" / "reference"
PAGE, MARKER = ROOT / "docs" / "auto.md", "<!-- make bench -->"
# By task: each size of ours (None is the default), the peers that stand beside it, and the target.
SIZES = {
    "classification": {
        None: ({"sklearn_ccp": "scikit-learn, tuned", "c50": "C5.0"}, "0.885, median leaves at most 13"),
        8: ({"sklearn_leaves8": "scikit-learn, 8"}, "0.860"),
        16: ({"sklearn_leaves16": "scikit-learn, 16"}, "0.877"),
    },
    "regression": {None: ({"sklearn_ccp": "scikit-learn, tuned"}, "0.765, mean leaves under 126")},
}


def _read(name: str) -> Any:
    return json.loads((REFERENCE / name).read_text(encoding="utf-8"))


def _trial(name: str, leaves: int | None) -> tuple[float, float, float]:
    """The mean score, leaves and seconds over a table's ten folds, on one thread."""
    entry, fold_of = _read("datasets.json")[name], np.array(_read("folds.json")[name])
    folds = [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(10)]
    declared = {key: entry[key] for key in ("features", "classes", "task")} | {"levels": entry["categorical"]}
    with warnings.catch_warnings(action="ignore"):
        trial = penjing.cross_validate(
            REFERENCE / entry["file"], entry["target"], cv=folds, max_leaf_nodes=leaves, n_jobs=1, **declared
        )
    return trial.score or 0, trial.leaves, trial.seconds


def _table(task: str, names: list[str], pool: ProcessPoolExecutor) -> list[str]:
    peers, columns, targets = _read("peers.json")["tables"], {}, []
    for leaves, (others, target) in SIZES[task].items():
        ours = list(pool.map(partial(_trial, leaves=leaves), names))
        columns[f"**auto, {leaves}**" if leaves else "**auto**"] = np.array(ours)
        for peer, title in others.items():
            columns[title] = np.array([(peers[name][peer]["score"], peers[name][peer]["leaves"]) for name in names])
        targets += [target, *[""] * len(others)]
    rows = [["Accuracy / leaves" if task == "classification" else "R² / leaves", *columns, "Seconds"]]
    rows.append(["---"] * len(rows[0]))
    for i, name in enumerate(names):
        cells = (f"{figures[i, 0]:.3f} / {figures[i, 1]:.0f}" for figures in columns.values())
        rows.append([name, *cells, f"{columns['**auto**'][i, 2]:.1f}"])
    rows.append(["**Mean**", *(f"**{f[:, 0].mean():.4f}** / {f[:, 1].mean():.0f}" for f in columns.values()), ""])
    rows.append(["Median leaves", *(f"{np.median(figures[:, 1]):.1f}" for figures in columns.values()), ""])
    rows.append(["Target", *targets, ""])
    return [f"| {' | '.join(row)} |" for row in rows]


def _times() -> list[str]:
    lines = [
        "| Default fit, one thread | Seconds | scikit-learn's one unpruned tree | Target |",
        "| --- | --- | --- | --- |",
    ]
    tables = {
        "2 classes": problems.classes,
        "10 classes": partial(problems.classes, 10),
        "regression": problems.friedman,
    }
    for n_rows in (5_000, 100_000):
        for name, make in tables.items():
            problem = make(rows=n_rows)
            ours = median_seconds(partial(penjing.fit, problem.X, problem.y, n_jobs=1))[0]
            theirs = learners.scikit_learn(problem).seconds
            most, target = (2, "2 s") if n_rows == 5_000 else (theirs, "no longer than scikit-learn")
            verdict = target + " (missed)" * (ours > most)
            lines.append(f"| {n_rows:,} x 20, {name} | {ours:.2f} | {theirs:.2f} | {verdict} |")
    return lines


def main(names: list[str]) -> None:
    """Print each table as it comes."""
    if not REFERENCE.is_dir():
        print(f"Accuracy is not scored: it needs the reference tables in {REFERENCE}.")
        return
    parts = []
    with ProcessPoolExecutor() as pool:
        for task, summary in _read("peers.json")["summary"].items():
            if chosen := [name for name in summary["tables"] if name in names or not names]:
                parts.append("\n".join(_table(task, chosen, pool)))
                print(parts[-1], end="\n\n", flush=True)
    if not names:
        parts.append("\n".join(_times()))
        print(parts[-1])
        before, _, after = PAGE.read_text(encoding="utf-8").split(MARKER)
        PAGE.write_text(MARKER.join([before, "\n" + "\n\n".join(parts) + "\n", after]), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
