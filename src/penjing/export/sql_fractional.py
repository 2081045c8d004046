"""Write the SQL for fractional rows, whose outputs are weighted sums over the leaves that they reach."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from penjing.arrays import Floats
from penjing.errors import Error
from penjing.export.blocks import CodeBlocks
from penjing.export.dialects import SqlDialect
from penjing.export.sql_conditions import SqlConditions
from penjing.export.task_export import ClassRule
from penjing.kernels.records import TOLERANCE
from penjing.messages import tr

# Engines limit a function's arguments and an expression's depth, and a + b + c is as deep as it is long.
MAX_OPERANDS = 40
# A block's sum repeats the path to each of its terms, so a block with more splits than this is summed in pieces.
MAX_BLOCK_SPLITS = 8
PIECES_PER_BLOCK = 4
# Finding the heaviest leaf needs every path written out. This limits the sum of the leaves' depths.
MAX_TOTAL_DEPTH = 100_000


def _in_groups(operands: Sequence[str], combine: Callable[[Sequence[str]], str]) -> str:
    """Combine operands with an associative operation, at most MAX_OPERANDS at a time."""
    while len(operands) > 1:
        groups = [operands[first : first + MAX_OPERANDS] for first in range(0, len(operands), MAX_OPERANDS)]
        operands = [combine(group) if len(group) > 1 else group[0] for group in groups]
    return operands[0]


def _sum(terms: Sequence[str]) -> str:
    return _in_groups(terms, lambda group: "(" + "\n+ ".join(group) + ")")


def _product(factors: Sequence[str]) -> str:
    if len(factors) <= MAX_OPERANDS:
        return " * ".join(factors)
    return _in_groups(factors, lambda group: "(" + " * ".join(group) + ")")


def _first_to_reach(threshold: str, values: Sequence[str], results: Sequence[object]) -> str:
    """The result that goes with the first value to reach a threshold."""
    cases = (f"  WHEN {value} >= {threshold} THEN {result}" for value, result in zip(values, results, strict=True))
    return "\n".join(["CASE", *cases, "END"])


class FractionalSql:
    """Writes the expressions that are right for a fractional row."""

    def __init__(self, blocks: CodeBlocks, conditions: SqlConditions, dialect: SqlDialect) -> None:
        self._tree, self._blocks, self._conditions, self._dialect = blocks.tree, blocks, conditions, dialect

    def _sum_over_siblings(self, values: dict[int, float]) -> str:
        """The sum, over some children of one node, of a value times the share of the row that the child takes."""
        number, conditions = self._dialect.number, self._conditions
        routing, _ = self._blocks.branch_to(next(iter(values)))
        cases = [f"WHEN {conditions.leads_to(child)} THEN {number(value)}" for child, value in values.items()]
        if routing.fallback is None:
            mean = float(sum(self._tree.shares[child] * value for child, value in values.items()))
            if len(values) == len(routing.shares):
                return f"CASE {' '.join(cases)} ELSE {number(mean)} END"
            cases.append(f"WHEN {conditions.write(routing.undecided)} THEN {number(mean)}")
        return f"CASE {' '.join(cases)} ELSE 0 END"

    @cached_property
    def _shares(self) -> list[str]:
        """For each node, the share that it takes of the row's weight at its parent."""
        return ["1", *(self._sum_over_siblings({child: 1.0}) for child in range(1, len(self._tree)))]

    def weighted_sum(self, values: Floats) -> str:
        """The sum over the leaves of a per-node value times the row's weight at the leaf."""
        tree, blocks, shares = self._tree, self._blocks, self._shares
        # A subtree whose leaves all have the value 0 is left out.
        nonzero = (tree.is_leaf & (values != 0)).tolist()
        for node in reversed(blocks.routings):
            nonzero[node] = any(nonzero[child] for child in tree.children(node))

        def terms_at(node: int) -> Iterator[str]:
            """The terms for a node's children, except a tail child that continues the block."""
            ends_block = tree.is_leaf[blocks.tail_child[node]]
            children = tree.children(node) if ends_block else blocks.nested_children(node)
            children = [child for child in children if nonzero[child]]
            if leaves := {child: float(values[child]) for child in children if tree.is_leaf[child]}:
                yield self._sum_over_siblings(leaves)
            yield from (f"{shares[child]} * {block_sum(child)}" for child in children if not tree.is_leaf[child])

        def terms_along(nodes: list[int]) -> list[str]:
            """The terms at consecutive nodes of a block, each multiplied by the shares on the path from the first."""
            path = [shares[node] for node in nodes[1:]]
            if len(nodes) <= MAX_BLOCK_SPLITS:
                return [_product([*path[:step], term]) for step, node in enumerate(nodes) for term in terms_at(node)]
            size = math.ceil(len(nodes) / PIECES_PER_BLOCK)
            terms = terms_along(nodes[:size])
            for step in range(size, len(nodes), size):
                if piece := terms_along(nodes[step : step + size]):
                    terms.append(_product([*path[:step], _sum(piece)]))
            return terms

        def block_sum(start: int) -> str:
            return _sum(terms_along([node for node in blocks.block(start) if nonzero[node] and not tree.is_leaf[node]]))

        return block_sum(0) if nonzero[0] else self._dialect.number(0.0)

    def _greatest(self, values: Sequence[str]) -> str:
        return _in_groups(values, lambda group: self._dialect.call("GREATEST", *group))

    def predicted_class(self, rule: ClassRule, literals: Sequence[str]) -> str:
        """The literal of the class that the rule picks."""
        number = self._dialect.number

        def pick(scores: list[str]) -> str:
            threshold = f"{self._greatest(scores)} * {number(rule.factor)}"
            if rule.slack:
                threshold += f" - {number(rule.slack)}"
            return _first_to_reach(threshold, scores, literals)

        if rule.flagging is None:
            return self._dialect.let([self.weighted_sum(scores) for scores in rule.scores.T], pick)
        event, probabilities, lowest = rule.flagging
        if len(literals) == 2:
            otherwise = literals[1 - event]
        else:
            otherwise = self.predicted_class(replace(rule, flagging=None), literals)
        is_flagged = f"{self.weighted_sum(probabilities)} >= {number(lowest)}"
        return f"CASE WHEN {is_flagged} THEN {literals[event]} ELSE {otherwise} END"

    @cached_property
    def leaf_shares(self) -> dict[int, str]:
        """For each leaf, in the order that they print, the share of the row's weight that reaches it."""
        tree = self._tree
        if tree.depths[tree.is_leaf].sum() > MAX_TOTAL_DEPTH:
            raise Error(
                tr(
                    "A fractional row's leaf needs every path written out, and these have more than {limit:,} steps "
                    "in all. Leave out {option.leaf}, prune the tree, or fit it with {option.missing:learned}.",
                    limit=MAX_TOTAL_DEPTH,
                )
            )
        paths: dict[int, list[str]] = {0: []}
        for node in range(1, len(tree)):
            paths[node] = [*paths[int(tree.parents[node])], self._shares[node]]
        return {leaf: _product(paths[leaf]) for leaf in tree.leaves}

    def heaviest_leaf(self) -> str:
        """The id of the leaf that takes most of the row's weight. A tie goes to the leaf that prints first."""
        tree, leaves, weights = self._tree, list(self.leaf_shares), list(self.leaf_shares.values())
        threshold = f"{self._greatest(weights)} * {self._dialect.number(1 - TOLERANCE)}"
        return self._dialect.let(
            [threshold], lambda names: _first_to_reach(names[0], weights, tree.ids[leaves].tolist())
        )
