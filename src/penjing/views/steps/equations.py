"""A node's impurity, and a split's gain, gain ratio and Gini index as equations, with the numbers filled in.

Every equation can be checked on a calculator: its numbers, as they are printed, give its result, as that is printed.
They get as many more digits as that takes. If no digits would do, the score is not the textbook's formula, as with
costs or with J48's penalty on a threshold, and the equation is left out.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from penjing.arrays import Floats
from penjing.kernels.records import TOLERANCE
from penjing.tasks import Task
from penjing.views.format import MAX_LISTED, amount, significant
from penjing.views.steps.worked_split import WorkedSplit
from penjing.views.task_text import task_text

MAX_EXTRA_DIGITS = 10
MAX_CLASSES_IN_FORMULA = 4


@dataclass(frozen=True)
class _Term:
    """Some arithmetic as it is printed, and what that comes to."""

    text: str
    value: float

    @staticmethod
    def number(text: str) -> "_Term":
        return _Term(text, float(text.replace(",", "")))

    @staticmethod
    def sum(terms: Iterable["_Term"]) -> "_Term":
        parts = list(terms)
        return _Term(" + ".join(part.text for part in parts), math.fsum(part.value for part in parts))

    def __sub__(self, other: "_Term") -> "_Term":
        return _Term(f"{self.text} - {other.text}", self.value - other.value)

    def __mul__(self, other: "_Term") -> "_Term":
        return _Term(f"{self.text} × {other.text}", self.value * other.value)

    def over(self, other: "_Term", sign: str = "/") -> "_Term":
        return _Term(f"{self.text}{sign}{other.text}", self.value / other.value if other.value else math.nan)

    def bracketed(self) -> "_Term":
        return _Term(f"({self.text})", self.value)


@dataclass(frozen=True)
class _Digits:
    """Writes numbers with `extra` more digits than a textbook would. A score within `tie` of 0 is 0."""

    task: Task
    tie: float
    extra: int

    def score(self, value: float) -> _Term:
        return _Term.number(task_text(self.task).gain(value if abs(value) > self.tie else 0.0, self.extra))

    def _weight(self, weight: float) -> _Term:
        if not self.extra:
            return _Term.number(amount(weight))
        return _Term.number(significant(weight, 3 + self.extra + max(0, math.floor(math.log10(weight)))))

    def share(self, part: float, whole: float) -> _Term:
        return self._weight(part).over(self._weight(whole))


def _entropy(weights: list[float]) -> Callable[[_Digits], _Term]:
    def working(digits: _Digits) -> _Term:
        shares = [digits.share(weight, sum(weights)) for weight in weights if weight]
        # A tiny share may be printed as 0, and then needs more digits.
        terms = (_Term(f"{s.text} log2 {s.text}", s.value * math.log2(s.value or math.nan)) for s in shares)
        total = _Term.sum(terms)
        return _Term(f"-({total.text})", -total.value)

    return working


def _gini(weights: list[float]) -> Callable[[_Digits], _Term]:
    def working(digits: _Digits) -> _Term:
        shares = (digits.share(weight, sum(weights)) for weight in weights if weight)
        return reduce(operator.sub, (_Term(f"({s.text})²", s.value**2) for s in shares), _Term("1", 1))

    return working


@dataclass(frozen=True)
class NodeEquations:
    """Writes the equations of a node with this `weight`. `write` writes a result as the node's tables do."""

    task: Task
    weight: float
    tie: float
    write: Callable[[float], str]

    def _equation(self, name: str, working: Callable[[_Digits], _Term], result: float) -> str | None:
        printed = _Term.number(self.write(result))
        for extra in range(MAX_EXTRA_DIGITS + 1):
            term = working(_Digits(self.task, self.tie, extra))
            if math.isnan(term.value):
                continue
            # A result that lies halfway between two roundings may be reached from either side.
            is_exact = math.isclose(term.value, result, rel_tol=TOLERANCE)
            if is_exact or _Term.number(self.write(term.value)).value == printed.value:
                return f"{name} = {term.text} = {printed.text}"
        return None

    def impurity_line(self, sums: Floats, impurity: float) -> str:
        """The node's impurity, worked out from its classes if they are few."""
        symbol, counts = task_text(self.task).criterion(self.task.criterion).symbol, self.task.class_counts(sums)
        equation = None
        if counts is not None and np.count_nonzero(counts) <= MAX_CLASSES_IN_FORMULA:
            formula = _gini if self.task.criterion == "gini" else _entropy
            equation = self._equation(symbol, formula(counts.tolist()), impurity)
        return equation or f"{symbol} = {self.write(impurity)}"


@dataclass(frozen=True)
class SplitEquations(NodeEquations):
    """The equations of one of the node's splits."""

    split: WorkedSplit

    def _impurity_after(self, digits: _Digits) -> _Term:
        split = self.split
        return _Term.sum(
            digits.share(weight, split.known_weight) * digits.score(impurity)
            for weight, impurity in zip(split.weights.tolist(), split.impurities.tolist(), strict=True)
            if weight
        )

    def _gain(self, digits: _Digits) -> _Term:
        split = self.split
        # The Gini index has an equation of its own.
        is_gini = self.task.criterion == "gini"
        after = digits.score(split.impurity_after) if is_gini else self._impurity_after(digits).bracketed()
        on_known = digits.score(split.known_impurity) - after
        return digits.share(split.known_weight, self.weight) * on_known.bracketed() if split.has_missing else on_known

    def _ratio_equations(self, gain: float) -> Iterator[str | None]:
        split, weights = self.split, self.split.weights.tolist()
        name, intrinsic_value = f"IV({split.name})", float(split.candidate.split["intrinsic_value"])
        equation = self._equation(name, _entropy(weights), intrinsic_value)
        if equation is None and split.has_missing:
            # J48 counts the rows with no value as one more branch.
            weights = [*weights, self.weight - split.known_weight]
            equation = self._equation(name, _entropy(weights), intrinsic_value)
        yield equation
        yield self._equation(
            f"Gain_ratio(D, {split.name})",
            lambda digits: digits.score(gain).over(digits.score(intrinsic_value), " / "),
            split.candidate.score,
        )

    def _all(self) -> Iterator[str | None]:
        split, gain = self.split, float(self.split.candidate.split["gain"])
        known_rows, symbol = "D~" if split.has_missing else "D", task_text(self.task).criterion(self.task.criterion)
        if self.task.criterion == "gini":
            yield self._equation(f"Gini_index({known_rows}, {split.name})", self._impurity_after, split.impurity_after)
        name = f"{symbol.gain_symbol}(D, {split.name})"
        if split.has_missing:
            name += f" = ρ × {symbol.gain_symbol}(D~, {split.name})"
        yield self._equation(name, self._gain, gain)
        if self.task.criterion == "gain_ratio":
            yield from self._ratio_equations(gain)

    def lines(self) -> list[str]:
        """The equations that hold. A split with more branches than a table would list has none."""
        return [] if (self.split.weights > 0).sum() > MAX_LISTED else list(filter(None, self._all()))
