"""Write the synthetic loans that ship with penjing. No row describes a real person or a real loan.

Run `python tools/make_loans.py src/penjing/datasets`. The same seed always gives the same files, because Python's
`random.random` keeps its sequence from one version to the next, and every other draw is made from it.
"""

import csv
import math
import random
import sys
from bisect import bisect
from itertools import accumulate
from pathlib import Path
from statistics import NormalDist

SEED = 2026
# Each level's share of the loans, and what it adds to the log odds of a bad outcome.
PURPOSES = {
    "car": (0.24, -0.2),
    "debt": (0.30, 0.25),
    "home": (0.20, -0.2),
    "medical": (0.08, 0.1),
    "holiday": (0.08, 0.0),
    "business": (0.10, 1.1),
}
HOUSING = {"mortgage": (0.45, -0.1), "rent": (0.40, 0.15), "own": (0.15, -0.2)}

Row = dict[str, str | int | None]


def _normal(source: random.Random, mean: float, deviation: float) -> float:
    return NormalDist(mean, deviation).inv_cdf(source.random())


def _level(source: random.Random, levels: dict[str, tuple[float, float]]) -> str:
    ends = list(accumulate(share for share, _ in levels.values()))
    return list(levels)[bisect(ends, source.random() * ends[-1])]


def _loan(source: random.Random, *, drifted: bool) -> Row:
    """One application. Drifted ones have lower scores, more debt, more gaps, and a purpose that is new."""
    standing = _normal(source, -0.45 if drifted else 0, 1)  # It is not in the table, and ties the columns together.
    score = min(850, max(450, round(_normal(source, 690 + 45 * standing, 35))))
    income = round(math.exp(_normal(source, 10.85 + 0.15 * standing, 0.42)) / 500) * 500
    debt = min(70, max(0, round(_normal(source, (27 if drifted else 24) - 3 * standing, 10))))
    late = math.floor(-math.log(1 - source.random()) * 0.55 * math.exp(-0.45 * standing))
    purpose, housing = _level(source, PURPOSES), _level(source, HOUSING)
    states_income = source.random() > (0.15 if drifted else 0.04)

    log_odds = -3.6 + (690 - score) / 70 + 0.55 * min(late, 3) + PURPOSES[purpose][1] + HOUSING[housing][1]
    log_odds += 1.3 * (debt > 35) + 0.7 * (income < 30_000)
    row: Row = {
        "score": score,
        "income": income if states_income else None,
        "debt_ratio": debt,
        "late_payments": late,
        "purpose": "education" if drifted and source.random() < 0.06 else purpose,
        "housing": housing,
        "amount": round(math.exp(_normal(source, 9.2, 0.6)) / 500) * 500,
    }
    return row if drifted else row | {"outcome": "bad" if source.random() < 1 / (1 + math.exp(-log_odds)) else "good"}


def write_tables(folder: Path) -> None:
    """Write the loans to fit on, those to test on, and later applications whose outcome is not yet known."""
    source = random.Random(SEED)
    for name, n_rows, drifted in (("loans", 6000, False), ("loans-test", 3000, False), ("loans-new", 1500, True)):
        rows = [_loan(source, drifted=drifted) for _ in range(n_rows)]
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    write_tables(Path(sys.argv[1]))
