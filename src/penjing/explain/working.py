"""One node of the worked steps. Gains, ratios and sums are read from the trace; no row is looked at again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from penjing.explain.document import Block, Table, table_of
from penjing.explain.layout import amount, shown
from penjing.explain.phrases import say
from penjing.explain.rivals import forks_of, score_writer, split_text
from penjing.explain.text import answer_text, quantity_text
from penjing.explain.wording import LEVELS_TO_LIST, branch_label
from penjing.kernels.records import AT_MOST, BELOW, TOLERANCE
from penjing.tree.conditions import Fork, fork_at
from penjing.tree.loss import MEAN, Floats
from penjing.tree.schema import Column
from penjing.tree.trace import Candidate, Contest, Stop
from penjing.tree.tree import Tree

BRANCHES_TO_LIST = 30
CLASSES_IN_A_FORMULA = 4
_SYMBOLS = {"entropy": "Ent(D)", "gini": "Gini(D)", "squared_error": "Var(D)"}


@dataclass(frozen=True, eq=False)
class Entry:
    """A candidate, with the weights and impurities of the rows that it places: in all, and by branch."""

    candidate: Candidate
    fork: Fork
    sums: Floats
    weights: Floats
    impurities: Floats
    known: float
    known_impurity: float
    impurity_after: float

    @property
    def column(self) -> Column:
        """The column that it splits."""
        return self.fork.tests[0].column


class Working:
    """What the grower saw at the node at this position of the tree before pruning."""

    def __init__(self, tree: Tree, node: int, contest: Contest | None, stop: Stop | None, lang: str) -> None:
        self.tree, self.node, self.stop, self.lang = tree, node, stop, lang
        self.contest = contest or Contest([], tree.splits.levels, 0)
        self.by_ratio = tree.objective.criterion == "gain_ratio"
        self.measure = "entropy" if self.by_ratio else tree.objective.criterion
        self.weight, self.impurity = (float(figures[0]) for figures in tree.objective.weigh(tree.sums[[node]]))
        self.written = score_writer(tree, self.contest)

    @cached_property
    def entries(self) -> list[Entry]:
        """The candidates in the order of the columns, as a book lists them."""
        objective, found = self.tree.objective, []
        for candidate, fork in zip(self.contest.candidates, forks_of(self.tree, self.contest), strict=True):
            assert candidate.known is not None and candidate.branches is not None
            sums = candidate.branches
            (weights, impurities), mass = objective.weigh(sums), objective.mass(sums)
            known, known_impurity = (float(figures[0]) for figures in objective.weigh(candidate.known[None]))
            after = float(impurities @ (mass / (mass.sum() or 1)))
            found.append(Entry(candidate, fork, sums, weights, impurities, known, known_impurity, after))
        return sorted(found, key=lambda entry: int(entry.candidate.split["column"]))

    def _say(self, key: str, **parts: object) -> str:
        return say(key, self.lang, **parts)

    def _listed(self, items: Iterable[str]) -> str:
        texts = list(items)
        rest = [self._say("more", count=len(texts) - BRANCHES_TO_LIST)] * (len(texts) > BRANCHES_TO_LIST)
        return self._say("comma").join(texts[:BRANCHES_TO_LIST] + rest)

    def _label(self, entry: Entry, branch: int) -> str:
        return branch_label(entry.fork, branch, False, LEVELS_TO_LIST, self.lang)

    def _is_partial(self, entry: Entry) -> bool:
        return entry.known < self.weight * (1 - TOLERANCE)

    def _contents(self, sums: Floats) -> str:
        """Some rows' classes, or their mean."""
        if self.tree.schema.regression:
            return quantity_text(self.tree, sums[MEAN])
        classes = self.tree.schema.target.levels
        return self._listed(
            self._say("class count", label=shown(classes[k]), count=amount(sums[k])) for k in sums.nonzero()[0]
        )

    def _impurity_line(self) -> str:
        sums, sides = self.tree.sums[self.node], [_SYMBOLS[self.measure]]
        shares = [f"{amount(count)}/{amount(self.weight)}" for count in sums[sums != 0]]
        if (
            self.measure != "squared_error"
            and self.tree.objective.costs is None
            and len(shares) <= CLASSES_IN_A_FORMULA
        ):
            entropy = f"-({' + '.join(f'{share} log2 {share}' for share in shares)})"
            sides.append(entropy if self.measure == "entropy" else " - ".join(["1", *(f"({s})²" for s in shares)]))
        return " = ".join([*sides, self.written(self.impurity)])

    def _branch_table(self) -> Table:
        rows = []
        for entry in self.entries:
            for branch, weight in enumerate(entry.weights[:BRANCHES_TO_LIST].tolist()):
                figures = [self._contents(entry.sums[branch]), self.written(entry.impurities[branch])]
                rows.append([self._label(entry, branch), amount(weight), *(figures if weight else ["", ""])])
            if (hidden := len(entry.weights) - BRANCHES_TO_LIST) > 0:
                rows.append([self._say("more", count=hidden), amount(entry.weights[-hidden:].sum()), "", ""])
        names = "branch", "rows", "mean" if self.tree.schema.regression else "classes", self.measure
        return Table([self._say(name) for name in names], rows, "<><>")

    def _threshold_table(self, entry: Entry, thresholds: Floats, gains: Floats) -> Table:
        split = entry.candidate.split
        best = split["threshold"] if split["kind"] in (AT_MOST, BELOW) else None
        notes = [
            self._say("is best")
            if threshold == best
            else self._say("is tied") * bool(abs(gain - split["gain"]) <= self.contest.tie)
            for threshold, gain in zip(thresholds.tolist(), gains.tolist(), strict=True)
        ]
        return table_of(
            (
                self._say("threshold", column=entry.column.name),
                ">",
                [shown(entry.column.decode(t)) for t in thresholds],
            ),
            (self._say(f"{self.measure} gain"), ">", [self.written(gain) for gain in gains]),
            (self._say("note"), "<", notes),
        )

    def _score_table(self) -> Table:
        entries, written, leaders = self.entries, self.written, self.contest.leaders()
        partial = any(map(self._is_partial, entries))

        def note(candidate: Candidate) -> str:
            if candidate in leaders:
                return self._say("is best" if candidate is leaders[0] else "is tied")
            return "" if candidate.eligible else self._say("below average")

        known = [
            ("ρ", ">", [f"{amount(e.known)}/{amount(self.weight)}" for e in entries]),
            (f"{self._say(self.measure)} (D~)", ">", [written(e.known_impurity) for e in entries]),
            (
                f"{self._say(self.measure + ' gain')} (D~)",
                ">",
                [written(e.known_impurity - e.impurity_after) for e in entries],
            ),
        ]
        after = (self._say(f"{self.measure} after"), ">", [written(e.impurity_after) for e in entries])
        ratio = [
            (self._say("intrinsic value"), ">", [written(e.candidate.split["intrinsic_value"]) for e in entries]),
            (self._say("gain ratio"), ">", [written(e.candidate.score) for e in entries]),
        ]
        return table_of(
            (self._say("split"), "<", [split_text(e.candidate.split, e.fork, self.lang) for e in entries]),
            *([*known[:2], after, known[2]] if partial else [after]),
            (self._say(f"{self.measure} gain"), ">", [written(e.candidate.split["gain"]) for e in entries]),
            *(ratio if self.by_ratio else []),
            (self._say("note"), "<", [note(e.candidate) for e in entries]),
        )

    def _missing_line(self, entry: Entry) -> str:
        """Where the rows go that the chosen split does not place."""
        fork = fork_at(self.tree, self.node)
        if fork.fallback is None:
            shares = (
                f"{amount(weight)}/{amount(entry.known)} = {weight / entry.known:.3f} ({self._label(entry, branch)})"
                for branch, weight in enumerate(entry.weights.tolist())
                if weight
            )
            return self._say("fractional", shares=self._listed(shares))
        stand_ins = self._listed(test.column.name for test in fork.tests[1:])
        return self._say("surrogate", columns=stand_ins) if stand_ins else self._say("heaviest")

    def _choice(self) -> Iterator[Block]:
        contest, entries = self.contest, self.entries
        if any(map(self._is_partial, entries)):
            yield self._say("known share")
        competing = {entry.column.name for entry in entries}
        if idle := [column.name for column in self.tree.schema.columns if column.name not in competing]:
            yield self._say("cannot split", columns=self._listed(idle))
        if contest.average_gain is not None:
            reaching = self._listed(entry.column.name for entry in entries if entry.candidate.eligible)
            yield self._say("average", average=self.written(contest.average_gain), columns=reaching)
        if len(leaders := contest.leaders()) > 1:
            yield self._say("tie", columns=self._listed(e.column.name for e in entries if e.candidate in leaders))
        best = next(entry for entry in entries if entry.candidate is leaders[0])
        measure = self._say("gain ratio" if self.by_ratio else f"{self.measure} gain")
        split = split_text(best.candidate.split, best.fork, self.lang)
        yield self._say("best", split=split, measure=measure, score=self.written(best.candidate.score))
        if self.stop is None and self._is_partial(best):
            yield self._missing_line(best)

    def search(self) -> Iterator[Block]:
        """The node's rows, every column's split, and the winner."""
        if not self.weight:
            return
        contents = self._contents(self.tree.sums[self.node])
        kind = "number rows" if self.tree.schema.regression else "class rows"
        yield self._say(kind, rows=amount(self.weight), counts=contents, mean=contents)
        if self.impurity:
            yield self._impurity_line()
        if not self.entries:
            return
        for entry in self.entries:
            if entry.candidate.cuts is not None and len(entry.candidate.cuts[0]):
                yield self._threshold_table(entry, *entry.candidate.cuts)
        yield self._branch_table()
        yield self._score_table()
        yield from self._choice()

    def ending(self) -> Iterator[Block]:
        """For a leaf, why it is one and what it answers."""
        if self.stop is None:
            return
        tree, sums = self.tree, self.tree.sums[self.node]
        by_count = self.weight and not tree.schema.regression and tree.objective.costs is None
        tied = by_count and np.count_nonzero(sums >= sums.max() * (1 - TOLERANCE)) > 1
        answer = answer_text(tree, tree.schema.target.decode(tree.answers[self.node]))
        yield self._say(self.stop)
        yield self._say("class tie" if tied else "leaf", answer=answer)

    def to_dict(self) -> dict[str, Any]:
        """The same figures as plain values. The candidates come best first."""
        leaders, entry_of = self.contest.leaders(), {entry.candidate: entry for entry in self.entries}

        def record(candidate: Candidate) -> dict[str, Any]:
            entry, split = entry_of[candidate], candidate.split
            thresholds, gains = candidate.cuts or ((), ())
            return {
                "column": entry.column.name,
                "split": split_text(split, entry.fork, self.lang),
                "known_rows": entry.known,
                "known_impurity": entry.known_impurity,
                "branch_rows": entry.weights.tolist(),
                "branch_impurities": entry.impurities.tolist(),
                "impurity_after": entry.impurity_after,
                "gain": float(split["gain"]),
                "intrinsic_value": float(split["intrinsic_value"]) if self.by_ratio else None,
                "score": candidate.score,
                "below_average": not candidate.eligible,
                "best": candidate in leaders,
                "thresholds": [[entry.column.decode(t), float(g)] for t, g in zip(thresholds, gains, strict=True)],
            }

        return {
            "rows": self.weight,
            "impurity": self.impurity,
            "candidates": [record(candidate) for candidate in self.contest.candidates],
            "average_gain": self.contest.average_gain,
            "stop": self.stop,
        }
