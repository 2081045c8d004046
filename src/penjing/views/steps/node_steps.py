"""One node of the worked steps. Its gains, ratios and sums are read from the trace, and no row is looked at again."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from penjing.analysis.rivals import candidate_routings
from penjing.arrays import Floats
from penjing.kernels.records import AT_MOST, BELOW
from penjing.messages import tr, trc
from penjing.tree.conditions import routing_at
from penjing.tree.significance import Significance
from penjing.tree.trace import Candidate, NodeCandidates, StopReason, Trace
from penjing.tree.tree import Tree
from penjing.views.document import DocumentBlock, Table, TableColumn, table_of
from penjing.views.format import MAX_LISTED, amount, short_list, shown
from penjing.views.rivals import gain_formatter
from penjing.views.significance_text import columns_for, p_text
from penjing.views.steps.equations import NodeEquations, SplitEquations
from penjing.views.steps.merging_steps import MergingSteps
from penjing.views.steps.worked_split import WorkedLevel, WorkedSplit
from penjing.views.task_text import task_text, weights_name


def _stop_text(reason: StopReason) -> str:
    match reason:
        case "empty":
            return tr("No row comes here, so the parent's answer stands.")
        case "pure":
            return tr("All rows have the same target.")
        case "max_depth":
            return tr("The depth has reached {option.max_depth}.")
        case "light":
            return tr(
                "The rows weigh less than {option.min_samples_split}, twice {option.min_samples_leaf}, or one row."
            )
        case "cp":
            return tr("The node loses less than cp charges for one more leaf.")
        case "no_split":
            return tr("No column separates these rows in a way that is allowed.")
        case "min_gain":
            return tr("Its gain is below {option.min_gain}, so it is not made.")
        case "no_gain":
            return tr("It gains too little for this algorithm, so it is not made.")
        case "alpha_split":
            return tr("That is above {option.alpha_split}, so the split is not made.")
        case "pre":
            return tr("That is no better, so the split is not made.")
        case "max_leaf_nodes":
            return tr("A split would pass {option.max_leaf_nodes}.")


class NodeSteps:
    """What the grower saw and decided at one node of the tree before pruning.

    It takes its wording from the language that is current when it is made.
    """

    def __init__(self, tree: Tree, node: int, trace: Trace) -> None:
        self.node = node
        self._tree, self._stop, self._by_significance = tree, trace.stops.get(node), trace.by_significance
        self._ranked = trace.candidates.get(node) or NodeCandidates([], tree.splits.listed, 0)
        self._leaders = self._ranked.leaders()
        self._weight, self._impurity = float(tree.weights[node]), float(tree.impurities[node])
        self._by_ratio = tree.task.criterion == "gain_ratio"
        self._text = task_text(tree.task)
        self._criterion = self._text.criterion(tree.task.criterion)
        self._write = gain_formatter(tree, self._ranked)

    @cached_property
    def _best_first(self) -> list[WorkedSplit]:
        pairs = zip(self._ranked.candidates, candidate_routings(self._tree, self._ranked), strict=True)
        return [WorkedSplit.of(self._tree.task, candidate, routing, self._weight) for candidate, routing in pairs]

    @cached_property
    def _splits(self) -> list[WorkedSplit]:
        """The candidates in the order of the columns, as a book lists them."""
        return sorted(self._best_first, key=lambda split: int(split.candidate.split["column"]))

    # Tables.

    def _threshold_table(self, split: WorkedSplit, thresholds: Floats, gains: Floats) -> Table:
        record = split.candidate.split
        best = record["threshold"] if record["kind"] in (AT_MOST, BELOW) else None

        def note(threshold: float, gain: float) -> str:
            if threshold == best:
                return trc("among one column's splits", "best")
            return tr("tie") if abs(gain - record["gain"]) <= self._ranked.tie else ""

        heading = tr("threshold of {column}", column=split.column.name)
        return table_of(
            (heading, ">", [shown(split.column.decode(threshold)) for threshold in thresholds]),
            (self._criterion.gain, ">", [self._write(gain) for gain in gains]),
            (tr("note"), "<", list(map(note, thresholds.tolist(), gains.tolist()))),
        )

    def _level_table(self, split: WorkedSplit, *, placed_missing: bool) -> Table:
        levels, best_gain = split.levels, split.candidate.split["gain"]

        def note(level: WorkedLevel) -> str:
            if level.is_best:
                return trc("among one column's splits", "best")
            if abs(level.gain - best_gain) <= self._ranked.tie:
                return tr("tie")
            # The search passes over a better split only if a limit or a constraint rules it out.
            return tr("not allowed") if level.gain > best_gain else ""

        heading = tr("level of {column}, against the rest", column=split.column.name)
        footnote = tr("The rows with no value join the side that scores better, if the limits allow.")
        return table_of(
            (heading, "<", [shown(level.level) for level in levels]),
            (self._criterion.impurity_after, ">", [self._write(level.impurity_after) for level in levels]),
            (self._criterion.gain, ">", [self._write(level.gain) for level in levels]),
            (tr("note"), "<", list(map(note, levels))),
            footnote=footnote if placed_missing else "",
        )

    def _branch_table(self) -> Table:
        rows = []
        for split in self._splits:
            for branch, weight in enumerate(split.weights[:MAX_LISTED].tolist()):
                figures = ["", ""]
                if weight:
                    figures = [self._text.sums(self._tree, split.sums[branch]), self._write(split.impurities[branch])]
                rows.append([split.branch_text(branch), amount(weight), *figures])
            if len(hidden := split.weights[MAX_LISTED:]):
                rows.append([tr("and {count:,} more", count=len(hidden)), amount(hidden.sum()), "", ""])
        return Table(
            [tr("branch"), weights_name(self._tree), self._text.sums_name(), self._criterion.impurity], rows, "<><>"
        )

    def _score_note(self, candidate: Candidate) -> str:
        if candidate in self._leaders:
            return tr("best") if candidate is self._leaders[0] else tr("tie")
        return "" if candidate.eligible else tr("gain below average")

    def _score_table(self) -> Table:
        splits, write, criterion = self._splits, self._write, self._criterion
        columns: list[TableColumn] = [(tr("split"), "<", [split.text for split in splits])]
        impurities_after = (criterion.impurity_after, ">", [write(split.impurity_after) for split in splits])
        if any(split.has_missing for split in splits):
            columns += [
                ("ρ", ">", [f"{amount(split.known_weight)}/{amount(self._weight)}" for split in splits]),
                (f"{criterion.impurity} (D~)", ">", [write(split.known_impurity) for split in splits]),
                impurities_after,
                (f"{criterion.gain} (D~)", ">", [write(s.known_impurity - s.impurity_after) for s in splits]),
            ]
        else:
            columns.append(impurities_after)
        columns.append((criterion.gain, ">", [write(split.candidate.split["gain"]) for split in splits]))
        if self._by_ratio:
            columns += [
                (tr("intrinsic value"), ">", [write(split.candidate.split["intrinsic_value"]) for split in splits]),
                (tr("gain ratio"), ">", [write(split.candidate.score) for split in splits]),
            ]
        if tests := [test for split in splits if (test := Significance.of(split.candidate.split))]:
            columns[1:] = columns_for(tests, tr("adjusted p"))
        return table_of(*columns, (tr("note"), "<", [self._score_note(split.candidate) for split in splits]))

    # Sentences.

    def _impurity_line(self) -> str:
        equations = NodeEquations(self._tree.task, self._weight, self._ranked.tie, self._write)
        return equations.impurity_line(self._tree.sums[self.node], self._impurity)

    def _equations(self, split: WorkedSplit) -> list[str]:
        return SplitEquations(self._tree.task, self._weight, self._ranked.tie, self._write, split).lines()

    def _missing_values_line(self, split: WorkedSplit) -> str:
        """Where the rows go for which the chosen split picks no branch."""
        routing, known = routing_at(self._tree, self.node), split.known_weight
        if routing.fallback is None:
            shares = short_list(
                f"{amount(weight)}/{amount(known)} = {weight / known:.3f} ({split.branch_text(branch)})"
                for branch, weight in enumerate(split.weights.tolist())
                if weight
            )
            return tr(
                "A row with no value goes down every branch, with these parts of its weight: {shares}.", shares=shares
            )
        if surrogates := short_list(test.column.name for test in routing.tests[1:]):
            return tr(
                "A row with no value follows the first of these surrogates that it has: {columns}.", columns=surrogates
            )
        return tr("A row with no value takes the heaviest branch.")

    def _choice(self) -> Iterator[DocumentBlock]:
        splits, best = self._splits, self._best_first[0]
        if any(split.has_missing for split in splits):
            yield tr("Where values are missing, the gain is that on the known rows, D~, times their share ρ.")
        competing = {split.column.name for split in splits}
        if unusable := [column.name for column in self._tree.schema.columns if column.name not in competing]:
            yield tr("Cannot split these rows: {columns}.", columns=short_list(unusable))
        if self._ranked.average_gain is not None:
            yield tr(
                "The average gain is {average}, which is reached by: {columns}.",
                average=self._write(self._ranked.average_gain),
                columns=short_list(split.column.name for split in splits if split.candidate.eligible),
            )
        if len(self._leaders) > 1:
            tied = short_list(split.column.name for split in splits if split.candidate in self._leaders)
            yield tr("Tied: {columns}. The earliest column wins.", columns=tied)
        measure, score = tr("gain ratio") if self._by_ratio else self._criterion.gain, self._write(best.candidate.score)
        if test := Significance.of(best.candidate.split):
            measure, score = tr("adjusted p"), p_text(test)
        yield tr("Best split: {split}, with {measure} {score}.", split=best.text, measure=measure, score=score)
        if self._stop is None and best.has_missing:
            yield self._missing_values_line(best)

    def search_blocks(self, *, every_equation: bool) -> Iterator[DocumentBlock]:
        """The node's rows, every column's best split, and the winner. The equations are the winner's, or everyone's."""
        if not self._weight:
            return
        yield self._text.node_rows(self._tree, self.node)
        if self._impurity and not self._by_significance:
            yield self._impurity_line()
        if not self._splits:
            return
        for split in self._splits:
            if split.candidate.merging is not None:
                yield from MergingSteps(self._tree, split.candidate.merging).blocks()
            if split.candidate.cuts is not None:
                thresholds, gains = split.candidate.cuts
                if len(thresholds):
                    yield self._threshold_table(split, thresholds, gains)
            if split.candidate.levels is not None:
                yield self._level_table(split, placed_missing=split.candidate.levels.placed_missing)
        if not self._by_significance:
            yield self._branch_table()
            for split in self._splits if every_equation else self._best_first[:1]:
                yield from self._equations(split)
        yield self._score_table()
        yield from self._choice()

    def leaf_blocks(self) -> Iterator[DocumentBlock]:
        """If the node is a leaf, why it is one and what it predicts."""
        if self._stop is not None:
            yield _stop_text(self._stop)
            yield self._text.leaf_sentence(self._tree, self.node)

    # Plain values.

    def _split_record(self, split: WorkedSplit) -> dict[str, Any]:
        candidate = split.candidate
        thresholds, gains = candidate.cuts or ((), ())
        return {
            "column": split.column.name,
            "split": split.text,
            "known_rows": split.known_weight,
            "known_impurity": split.known_impurity,
            "branch_rows": split.weights.tolist(),
            "branch_impurities": split.impurities.tolist(),
            "impurity_after": split.impurity_after,
            "gain": float(candidate.split["gain"]),
            "intrinsic_value": float(candidate.split["intrinsic_value"]) if self._by_ratio else None,
            "score": candidate.score,
            "below_average": not candidate.eligible,
            "best": candidate in self._leaders,
            "thresholds": [[split.column.decode(t), float(gain)] for t, gain in zip(thresholds, gains, strict=True)],
            "levels": [
                {"level": own.level, "impurity_after": own.impurity_after, "gain": own.gain} for own in split.levels
            ],
        } | ({} if candidate.merging is None else MergingSteps(self._tree, candidate.merging).to_dict())

    def to_dict(self) -> dict[str, Any]:
        """The same figures as plain values, with the best candidate first."""
        return {
            "rows": self._weight,
            "impurity": self._impurity,
            "candidates": [self._split_record(split) for split in self._best_first],
            "average_gain": self._ranked.average_gain,
            "stop": self._stop,
        }
