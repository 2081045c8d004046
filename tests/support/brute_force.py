"""A slow, plain learner that tries every split. It shares no code with the product."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from math import log2

TIE = 1e-9


@dataclass
class Row:
    values: dict
    target: object
    weight: float


@dataclass
class Split:
    column: str
    branch_of: object  # A value's branch, or None.
    n_branches: int
    threshold: float | None = None
    missing: int | None = None
    gain: float = 0
    ratio: float = 0


@dataclass
class Node:
    weight: float
    output: list
    split: Split | None = None
    children: list = field(default_factory=list)


def weight_of(rows):
    return sum(row.weight for row in rows)


def first_best(items, score, tie):
    best = None
    for item in items:
        if best is None or score(item) > score(best) + tie:
            best = item
    return best


@dataclass
class Learner:
    levels: dict  # By column; None for a numeric one.
    classes: list | None
    criterion: str
    categorical_splits: str
    missing: str
    max_depth: int | None = None
    min_gain: float = 0
    min_samples_split: float = 0
    min_samples_leaf: float = 0

    def output(self, rows):
        total = weight_of(rows)
        if self.classes is None:
            return [sum(row.weight * row.target for row in rows) / total]
        return [weight_of([row for row in rows if row.target == label]) / total for label in self.classes]

    def impurity(self, rows):
        output = self.output(rows)
        if self.classes is None:
            return sum(row.weight * (row.target - output[0]) ** 2 for row in rows) / weight_of(rows)
        return 1 - sum(p * p for p in output) if self.criterion == "gini" else -sum(p * log2(p) for p in output if p)

    def tests(self, column, present):
        """Every way to part the known values, in the order that breaks ties."""
        levels = self.levels[column]
        if len(present) < 2:
            return
        if levels is None:
            for lower, upper in pairwise(present):
                yield Split(column, lambda v, t=(lower + upper) / 2: int(v > t), 2, (lower + upper) / 2)
        elif self.categorical_splits == "multiway":
            yield Split(column, lambda v: levels.index(v) if v in levels else None, len(levels))
        elif self.categorical_splits == "one_vs_rest":
            for level in present:
                yield Split(column, lambda v, level=level: int(v != level), 2)
        else:
            for size in range(1, len(present)):
                for group in combinations(present, size):
                    yield Split(column, lambda v, group=group: int(v not in group) if v in present else None, 2)

    def candidates(self, rows, column):
        present = sorted({row.values[column] for row in rows} - {None})
        learning = self.missing == "learned" and any(row.values[column] is None for row in rows)
        for test in self.tests(column, present):
            for missing in sorted(set(map(test.branch_of, present))) if learning else [None]:
                yield Split(column, test.branch_of, test.n_branches, test.threshold, missing)
        if learning and present:
            yield Split(column, lambda v: 0, 2, None, 1)

    def parts(self, rows, split):
        parts = defaultdict(list)
        for row in rows:
            value = row.values[split.column]
            parts[split.missing if value is None else split.branch_of(value)].append(row)
        unplaced = parts.pop(None, [])
        return parts, unplaced

    def scored(self, rows, split):
        parts, _ = self.parts(rows, split)
        known = [row for part in parts.values() for row in part]
        shares = [weight_of(part) / weight_of(known) for part in parts.values()]
        if min(shares) * weight_of(rows) < self.min_samples_leaf * (1 - TIE):
            return None
        after = sum(share * self.impurity(part) for share, part in zip(shares, parts.values(), strict=True))
        split.gain = weight_of(known) / weight_of(rows) * (self.impurity(known) - after)
        split.ratio = split.gain / -sum(share * log2(share) for share in shares)
        return split

    def choose(self, rows):
        tie = TIE * self.impurity(rows)
        best = []
        for column in self.levels:
            allowed = [split for split in self.candidates(rows, column) if self.scored(rows, split)]
            best += [first_best(allowed, lambda split: split.gain, tie)] if allowed else []
        if best and self.criterion == "gain_ratio":
            average = sum(split.gain for split in best) / len(best)
            winner = first_best([split for split in best if split.gain >= average - tie], lambda s: s.ratio, tie)
        else:
            winner = first_best(best, lambda split: split.gain, tie)
        return winner if winner and winner.gain >= self.min_gain - tie else None

    def grow(self, rows, depth=0, one_row=None, parent=None):
        if not rows:
            return Node(0, parent.output)
        one_row = one_row or min(1, *(row.weight for row in rows))
        node = Node(weight_of(rows), self.output(rows))
        too_light = node.weight < max(self.min_samples_split, one_row) * (1 - TIE)
        if len({row.target for row in rows}) == 1 or depth == self.max_depth or too_light:
            return node
        node.split = self.choose(rows)
        if node.split:
            parts, unplaced = self.parts(rows, node.split)
            known = sum(map(weight_of, parts.values()))
            for branch in range(node.split.n_branches):
                share = weight_of(parts[branch]) / known
                shared = [Row(row.values, row.target, row.weight * share) for row in unplaced if share]
                node.children.append(self.grow(parts[branch] + shared, depth + 1, one_row, node))
        return node

    def predict(self, node, values):
        if not node.split:
            return node.output
        value = values[node.split.column]
        branch = None if value is None else node.split.branch_of(value)
        if branch is None and self.missing == "fractional":
            outputs = [[child.weight / node.weight * p for p in self.predict(child, values)] for child in node.children]
            return [sum(column) for column in zip(*outputs, strict=True)]
        if branch is None:
            branch = node.split.missing
        heaviest = first_best(node.children, lambda child: child.weight, TIE * node.weight)
        return self.predict(heaviest if branch is None else node.children[branch], values)
