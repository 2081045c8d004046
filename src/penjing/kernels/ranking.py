"""Rank the columns at each node by their scores."""

import cython
from cython import double
from cython.cimports.libc.math import INFINITY
from cython.cimports.penjing.kernels.records import Doubles, Index, Values


def rank(scores: Values, ties: Doubles, ranking: Index[:, ::1]) -> None:
    """Write each node's best columns in order, padded with -1. A column with a negative score is left out.

    A column overtakes an earlier one only if it is better by more than the node's tie. That is not an ordering that a
    library sort could use, so each column in turn is inserted into the ranking so far.
    """
    places: Index = ranking.shape[1]
    with cython.nogil:
        for node in range(scores.shape[0]):
            filled: Index = 0
            bar: double = -INFINITY  # The score to beat once the ranking is full.
            for column in range(scores.shape[1]):
                score = scores[node, column]
                if score <= bar or not score >= 0:
                    continue
                place: Index = 0
                while place < filled and score <= scores[node, ranking[node, place]] + ties[node]:
                    place += 1
                if place == places:
                    continue
                filled += filled < places
                for later in range(filled - 1, place, -1):
                    ranking[node, later] = ranking[node, later - 1]
                ranking[node, place] = column
                if filled == places:
                    bar = scores[node, ranking[node, places - 1]]
            for place in range(filled, places):
                ranking[node, place] = -1
