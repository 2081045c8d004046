"""Pessimistic pruning with subtree raising, as a loop that can pause and go on.

The rows of the nodes in hand lie in an arena, used as a stack. A frame is (task, node, start, stop, top): the node's
rows in the arena, and where the arena is free once its siblings' rows are counted.
"""

import cython
from cython import double
from cython.cimports.libc.math import pow, sqrt
from cython.cimports.penjing.kernels.records import (
    NO_BRANCH,
    Index,
    Ints,
    Levels,
    SplitRows,
    Sums,
    Values,
    branch_taken,
    tolerance,
)

VISIT = cython.declare(cython.const[Index], 0)  # Count a node's rows and send them to its children.
TRY = cython.declare(cython.const[Index], 1)  # Its children are pruned: try the heaviest one in its place.
TRIAL = cython.declare(cython.const[Index], 2)  # A visit on behalf of that try, which changes nothing.
DECIDE = cython.declare(cython.const[Index], 3)

Pessimism = cython.struct(confidence=double, z=double, margin=double, slack=double)


@cython.cfunc
@cython.nogil
def extra_errors(weight: double, errors: double, rule: Pessimism) -> double:
    """How many errors to add to those seen, to reach the upper confidence limit."""
    if errors < 1:
        none_seen = weight * (1 - pow(rule.confidence, 1 / weight))
        return none_seen + errors * (extra_errors(weight, 1, rule) - none_seen) if errors > 0 else none_seen
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    rate, square = (errors + 0.5) / weight, rule.z * rule.z
    width = rule.z * sqrt(rate / weight - rate * rate / weight + square / (4 * weight * weight))
    return weight * (rate + square / (2 * weight) + width) / (1 + square / weight) - errors


@cython.cfunc
@cython.nogil
def charge_of(sums: double[:, ::1], node: Index, costs: Sums, rule: Pessimism) -> double:
    """A leaf's pessimistic error. With costs, the extra errors cost what a mistake for its label does on average."""
    n_classes: Index = sums.shape[1]
    weight: double = 0
    for k in range(n_classes):
        weight += sums[node, k]
    if weight <= rule.slack:
        return 0
    label: Index = -1
    least: double = 0
    for predicted in range(n_classes):
        cost: double = 0 if costs.shape[0] else weight - sums[node, predicted]
        for k in range(costs.shape[0]):
            cost += sums[node, k] * costs[k, predicted]
        if label < 0 or cost < least * (1 - tolerance()):
            label, least = predicted, cost
    price: double = 0 if costs.shape[0] else 1
    for k in range(costs.shape[0]):
        price += costs[k, label] / (n_classes - 1)
    return least + price * extra_errors(weight, weight - sums[node, label], rule)


@cython.cfunc
@cython.inline
@cython.nogil
def push(frames: Index[:, ::1], at: Index, task: Index, node: Index, start: Index, stop: Index, top: Index) -> Index:
    """Write a frame and return the stack's new height."""
    frames[at, 0], frames[at, 1], frames[at, 2], frames[at, 3], frames[at, 4] = task, node, start, stop, top
    return at + 1


def prune_for_a_while(
    rule: Pessimism,
    values: Values,
    classes: Ints,
    costs: Sums,
    splits: SplitRows,
    levels: Levels,
    first_child: Index[::1],
    split_of: Index[::1],
    sums: double[:, ::1],
    charges: double[::1],
    rows: cython.int[::1],
    weights: double[::1],
    branches: cython.int[::1],
    known: double[::1],
    cursors: Index[::1],
    frames: Index[:, ::1],
    height: Index,
    effort: Index,
) -> tuple[Index, Index]:
    """Work on the stack of frames until about `effort` rows are handled, changing the tree and its sums in place.

    Returns the stack's height, 0 when done, and the size that the arena (`rows`, `weights`) must have to go on.
    `sums` and `charges` have one place more than there are nodes, for the trial under way.
    """
    trial: Index = sums.shape[0] - 1
    needed: Index = 0
    with cython.nogil:
        while height and effort > 0:
            height -= 1
            task, node = frames[height, 0], frames[height, 1]
            start, stop, top = frames[height, 2], frames[height, 3], frames[height, 4]
            first = first_child[node]
            count: Index = splits[split_of[node], 0].branches if split_of[node] >= 0 else 0

            if task == TRY or task == DECIDE:
                heaviest = first
                most: double = 0
                as_tree: double = 0
                for child in range(first, first + count):
                    as_tree += charges[child]
                    weight: double = 0
                    for k in range(sums.shape[1]):
                        weight += sums[child, k]
                    if weight >= most * (1 - tolerance()) - rule.slack:
                        heaviest, most = child, weight
                if task == TRY:
                    charges[trial] = 0
                    height = push(frames, height, DECIDE, node, start, stop, top)
                    height = push(frames, height, TRIAL, heaviest, start, stop, top)
                elif charges[node] < min(as_tree, charges[trial]) + rule.margin:
                    split_of[node] = -1
                elif charges[trial] < as_tree + rule.margin:
                    split_of[node], first_child[node] = split_of[heaviest], first_child[heaviest]
                    height = push(frames, height, VISIT, node, start, stop, top)
                else:
                    charges[node] = as_tree
                continue

            effort -= 1 + stop - start
            if task == VISIT or not count:
                into = node if task == VISIT else trial
                for k in range(sums.shape[1]):
                    sums[into, k] = 0
                for slot in range(start, stop):
                    sums[into, classes[rows[slot]]] += weights[slot]
                charges[into] = charge_of(sums, into, costs, rule) + (0 if task == VISIT else charges[trial])
            if not count:
                continue

            for branch in range(count):
                known[branch], cursors[branch] = 0, 0
            unplaced: Index = 0
            placed: double = 0
            for slot in range(start, stop):
                branches[slot - start] = branch_taken(splits, split_of[node], levels, values, rows[slot])
            for slot in range(start, stop):
                branch = branches[slot - start]
                if branch == NO_BRANCH:
                    unplaced += 1
                else:
                    known[branch] += weights[slot]
                    placed += weights[slot]
                    cursors[branch] += 1
            end = top
            for branch in range(count):
                known[branch] = known[branch] / placed if placed > 0 else 1.0 / count
                cursors[branch], end = end, end + cursors[branch] + (unplaced if known[branch] > 0 else 0)
            if end > rows.shape[0]:
                height, needed = height + 1, end
                break

            if task == VISIT:
                height = push(frames, height, TRY, node, start, stop, top)
            for branch in range(count):
                child_stop = cursors[branch + 1] if branch + 1 < count else end
                height = push(frames, height, task, first + branch, cursors[branch], child_stop, end)
            for slot in range(start, stop):
                branch = branches[slot - start]
                if branch != NO_BRANCH:
                    rows[cursors[branch]], weights[cursors[branch]] = rows[slot], weights[slot]
                    cursors[branch] += 1
                    continue
                for branch in range(count):
                    if known[branch] > 0:
                        rows[cursors[branch]], weights[cursors[branch]] = rows[slot], weights[slot] * known[branch]
                        cursors[branch] += 1
    return height, needed
