"""Run every race and rewrite the figures in docs/reference/performance.md; or run the races named, and only print."""

import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks import files, races
from benchmarks.figures import DOCS, rewrite
from benchmarks.timing import Race, time_text

RACES = races.RACES | {"reading": files.reading, "commands": files.commands}
SCALES = {"scaling": races.scaling, "growth": files.growth}


def _ratio(race: Race) -> str:
    return f"{race.ratio:.{1 if race.ratio >= 1 else 2}f}"


def _line(race: Race) -> str:
    ours, theirs = race.ours, race.theirs
    trees = f"{ours.leaves:,} / {theirs.leaves:,} | {ours.score:.4f} / {theirs.score:.4f}" if ours.leaves else " | "
    times = f"{time_text(ours.seconds)} / {time_text(theirs.seconds)}"
    return f"| {race.work} | {race.peer} | **{_ratio(race)}** | {times} | {trees} |"


def _chart(results: list[Race]) -> None:
    figure = Figure(figsize=(9, 1 + 0.24 * len(results)), layout="constrained")
    axes = figure.subplots()
    places = range(len(results))
    colours = ["#0072B2" if race.ratio >= 1 else "#E69F00" for race in results]
    axes.barh(places, [race.ratio for race in results], color=colours)
    for place, race in enumerate(results):
        axes.text(race.ratio + 0.4, place, _ratio(race), va="center", fontsize=8)
    axes.set_yticks(places, [f"{race.work}, against {race.peer}" for race in results], fontsize=8)
    axes.set(ylim=(len(results) - 0.4, -0.6), xlabel="Times faster (below 1, in orange: penjing is slower)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images" / "performance.png", dpi=110)


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    packages = ("numpy", "pyarrow", "pandas", "scikit-learn", "ydf", "xgboost-cpu", "lightgbm")
    tools = ", ".join(f"{name} {version(name)}" for name in packages)
    processor = names[0] if names else platform.machine()
    hardware = f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB"
    return f"Measured on {hardware}, Python {platform.python_version()}, {tools}."


def main(names: list[str]) -> None:
    """Print each result as it comes."""
    if unknown := set(names) - {*RACES, *SCALES}:
        sys.exit(f"There is no race {', '.join(unknown)}. Choose from {', '.join(RACES | SCALES)}.")
    lines: list[str] = []

    def say(*new: str) -> None:
        lines.extend(new)
        print(*new, sep="\n", flush=True)

    say(_machine(), "", "| Work | Against | Times faster | Time, ours / theirs | Leaves | Accuracy or R² |")
    say("| --- | --- | ---: | --- | --- | --- |")
    results = []
    for name in [name for name in RACES if name in names or not names]:
        for race in RACES[name]():
            results.append(race)
            say(_line(race))
    say("", "| Scale | Measured |", "| --- | --- |")
    for name in [name for name in SCALES if name in names or not names]:
        for row in SCALES[name]():
            say(f"| {' | '.join(row)} |")
    if not names:
        _chart(results)
        rewrite("reference/performance.md", "\n".join(lines))


main(sys.argv[1:])
