"""Time the workbench's answers at the root and at a small node against a fit, for docs/how-to/workbench.md."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from timeit import timeit

import numpy as np

import penjing
from benchmarks import problems
from benchmarks.figures import rewrite
from penjing.workbench import edits, tree_view
from penjing.workbench.drafting import opened
from penjing.workbench.split_form import SplitForm
from penjing.workbench.start import start_of
from penjing.workbench.work import Work

ROWS = 1_000_000
SHARES = (0.1, 0.01)
N_ROUNDS = 15


def _actions(work: Work, node: int, form: SplitForm) -> list[Callable[[], object]]:
    """Rank a node's columns as if for the first time. Then make a split there, and redraw the tree."""

    def rank() -> object:
        work.step.session.table.last_gathered.clear()
        return tree_view.ranking(Work((replace(work.step, _candidates={}),)), node)

    return [rank, lambda: tree_view.tree_view(edits.split(work, node, form))]


def _medians_in_turn(actions: list[Callable[[], object]]) -> list[float]:
    """Each action's median time. They take turns, so that a change in the machine's speed affects them alike."""
    rounds = [[timeit(action, number=1) for action in actions] for _ in range(N_ROUNDS)]
    return np.median(rounds, axis=0).tolist()


def _lines(name: str, problem: problems.Problem) -> Iterator[str]:
    # A table that is read from a file or a frame is stored by columns, which also suits the fit.
    X, y = np.asfortranarray(problem.X), problem.y
    root = Work.of(start_of(opened(X, y, validation=(problem.test_X, problem.test_y))))
    places = {"the root": (root, 0)}
    for share in SHARES:
        places[f"{share:.0%} of the rows"] = edits.split(root, 0, SplitForm(0, [str(np.quantile(X[:, 0], share))])), 1
    form = SplitForm(1, [str(np.median(X[:, 1]))])
    fits = [partial(penjing.fit, X, y, algorithm=algorithm, max_depth=3) for algorithm in ("cart", "auto")]
    cart, auto, *times = _medians_in_turn(fits + [own for place in places.values() for own in _actions(*place, form)])
    for place, pair in zip(places, np.reshape(times, (-1, 2)), strict=True):
        cells = [f"{own * 1e3:.0f} ms | {own / cart:.3f} | {own / auto:.3f}" for own in pair]
        yield f"| {name}, {place} | {' | '.join(cells)} |"


def main() -> None:
    """Print the table, and put it in the page."""
    lines = [
        "| Node | Ranking | over `cart` | over `auto` | Splitting | over `cart` | over `auto` |",
        "| ---" + " | ---:" * 6 + " |",
    ]
    lines += [*_lines("Two classes", problems.classes(rows=ROWS)), *_lines("A quantity", problems.friedman(ROWS))]
    print(*lines, sep="\n")
    rewrite("how-to/workbench.md", "\n".join(lines))


if __name__ == "__main__":
    main()
