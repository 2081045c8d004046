"""Seeded tables whose target depends on several columns, on an interaction, and on noise."""

import csv
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np


@dataclass(frozen=True)
class Design:
    seed: int
    rows: int
    numeric_columns: int = 0
    levels: tuple[int, ...] = ()  # The number of levels of each categorical column.
    classes: int | None = None  # None makes a regression.
    missing: float = 0  # The share of feature cells that are left empty.


# The seeds only count up. Do not change one to make a test pass.
TABLES = {
    "numbers-2-classes": Design(1, 300, numeric_columns=5, classes=2),
    "numbers-4-classes": Design(2, 200, numeric_columns=4, classes=4),
    "categories-2-classes": Design(3, 200, levels=(2, 3, 3, 4, 5, 6), classes=2),
    "categories-3-classes": Design(4, 150, levels=(2, 3, 4, 4, 7), classes=3),
    "categories-missing": Design(5, 150, levels=(2, 3, 3, 4, 5), classes=2, missing=0.15),
    "mixed-missing-2-classes": Design(6, 250, numeric_columns=4, levels=(2, 4, 6), classes=2, missing=0.1),
    "mixed-missing-3-classes": Design(7, 180, numeric_columns=3, levels=(3, 5), classes=3, missing=0.25),
    "many-levels": Design(8, 40, numeric_columns=2, levels=(3, 16), classes=2),
    "regression-numbers": Design(9, 200, numeric_columns=5),
    "regression-categories": Design(10, 200, levels=(2, 3, 5, 9)),
    "regression-mixed-missing": Design(11, 250, numeric_columns=3, levels=(3, 6), missing=0.15),
}


def draw_columns(design):
    rng = np.random.default_rng(design.seed)
    # One hidden factor runs through all the columns, so that each can be a surrogate for the others.
    factor = rng.normal(size=design.rows)
    columns, effects = {}, []
    for j in range(design.numeric_columns):
        values = (-1) ** j * 0.7 * factor + rng.normal(size=design.rows)
        # Few decimals give repeated values.
        columns[f"x{j}"] = [f"{value:z.{j % 3}f}" for value in 10 * values]
        effects.append(np.sin(rng.uniform(1, 2) * values))
    for j, n_levels in enumerate(design.levels):
        values = 0.7 * factor + rng.normal(size=design.rows)
        codes = rng.permutation(n_levels)[np.digitize(values, np.linspace(-2, 2, n_levels + 1)[1:-1])]
        columns[f"c{j}"] = [ascii_lowercase[code] for code in codes]
        effects.append(rng.normal(size=n_levels)[codes])
    for name, cells in columns.items():
        columns[name] = np.where(rng.random(design.rows) < design.missing, "", cells).tolist()

    target = sum(effects) + effects[0] * effects[-1] + rng.normal(scale=0.5, size=design.rows)
    if design.classes is None:
        return columns | {"y": [f"{value:z.3f}" for value in target]}
    # The classes are of unequal sizes.
    edges = np.quantile(target, np.linspace(0, 1, design.classes + 1)[1:-1] ** 1.3)
    return columns | {"y": ["PQRS"[code] for code in np.digitize(target, edges)]}


def write_table(design, path):
    columns = draw_columns(design)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])
