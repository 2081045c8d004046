"""The splits that competed at a node, and their scores."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

from penjing.errors import Error
from penjing.explain.document import Block, Listing, table_of
from penjing.explain.layout import shown
from penjing.explain.phrases import say
from penjing.explain.rules import rule_text
from penjing.explain.wording import FORCED, LEVELS_TO_LIST, branch_label
from penjing.kernels.records import EACH_LEVEL, NO_SPLIT, TOLERANCE
from penjing.tree.conditions import Fork, fork_at, test_of
from penjing.tree.schema import text_of
from penjing.tree.trace import Candidate, Contest
from penjing.tree.tree import Tree

MOST_EXTRA_DIGITS = 6
LOOKED_AHEAD = "The tree's split was chosen for the tree that it leads to, and not for its own score."


@dataclass(frozen=True)
class Rival:
    """A split on one column. `score` is what it competes by: the gain, or the gain ratio.

    Splits that are `tied` share a `rank`. `chosen` marks the tree's own. Under the gain ratio, one whose gain is
    `below_average` ranks after the others, whatever its score. That is None where only the rows could tell.
    """

    rank: int
    column: str
    split: str
    score: float
    gain: float
    intrinsic_value: float | None
    chosen: bool
    tied: bool
    below_average: bool | None


def forks_of(tree: Tree, contest: Contest) -> list[Fork]:
    """How each candidate would send rows on."""
    holder = replace(tree, splits=replace(tree.splits, levels=contest.levels))
    splits = [candidate.split for candidate in contest.candidates]
    return [
        Fork((test_of(holder, split),), int(split["missing"]) if split["learned"] else None, bool(split["learned"]), ())
        for split in splits
    ]


def split_text(split: Any, fork: Fork, lang: str = "en") -> str:
    """A split in a few words: of two branches, the first or that which missing values join; of more, its column."""
    if split["kind"] == EACH_LEVEL or split["branches"] > 2:
        return say("by level", lang, column=shown(fork.tests[0].column.name))
    return branch_label(fork, (fork.fallback or 0) * fork.learned, False, LEVELS_TO_LIST, lang)


def score_writer(tree: Tree, contest: Contest) -> Callable[[float], str]:
    """Writes a node's figures as the book does, or with more digits if the winner would seem to tie or gain nothing."""

    def written(value: float, extra: int) -> str:
        value = value if abs(value) > contest.tie else 0.0
        return text_of(float(f"{value:.{4 + extra}g}")) if tree.schema.regression else f"{value:.{3 + extra}f}"

    best = contest.candidates[0].score if contest.candidates else 0
    others = [s for s in (0, *(candidate.score for candidate in contest.candidates)) if abs(s - best) > contest.tie]
    enough = (n for n in range(MOST_EXTRA_DIGITS) if all(written(other, n) != written(best, n) for other in others))
    extra = next(enough, MOST_EXTRA_DIGITS)
    return lambda value: written(value, extra)


def _kept_contest(tree: Tree, node: int) -> Contest:
    """What the tree remembers of a node's contest: its own split, and then the rivals as they were ranked."""
    row, objective = tree.split_of[node], tree.objective
    tie = max(TOLERANCE * float(objective.weigh(tree.sums[[node]])[1][0]), objective.slack)
    kept = []
    for split in (tree.splits.chosen[row], *tree.splits.rivals[row]):
        if split["kind"] != NO_SPLIT:
            divisor = split["intrinsic_value"] if objective.criterion == "gain_ratio" else 1
            kept.append(Candidate(split, float(split["gain"] / divisor) if divisor else 0))
    return Contest(kept, tree.splits.levels, tie)


def _outscored(kept: Contest) -> bool:
    """Whether a rival should have won. One with a higher ratio and a lower gain may have missed the average."""
    own, *rivals = kept.candidates
    return any(r.score > own.score + 2 * kept.tie and r.split["gain"] >= own.split["gain"] for r in rivals)


def _ranked(kept: Contest, by_ratio: bool, won: bool) -> Contest:
    """A kept contest, best first. Unless the tree's own split `won` it, that split's place says nothing."""
    ranked, margin = list(kept.candidates), 2 * kept.tie
    # The average gain is not kept. But those below it were ranked last, so a rise in the ratio shows that they began.
    for place in range(1 if won else 2, len(ranked)) if by_ratio else ():
        if not ranked[place - 1].eligible or ranked[place].score > ranked[place - 1].score + margin:
            ranked[place] = replace(ranked[place], eligible=False)

    def order(one: Candidate, other: Candidate) -> int:
        return other.eligible - one.eligible or (other.score > one.score + margin) - (one.score > other.score + margin)

    return replace(kept, candidates=sorted(ranked, key=cmp_to_key(order)))


class Rivals(Listing, list[Rival]):
    """The best split on each of some columns at one node, best first."""

    _name = "rivals"

    def __init__(self, tree: Tree, node: int, contest: Contest | None = None) -> None:
        self._tree, self._node, self._given = tree, node, contest is not None
        by_ratio, forced = tree.objective.criterion == "gain_ratio", bool(tree.forced[node])
        kept = None if tree.is_leaf[node] else _kept_contest(tree, node)
        self._looked_ahead = kept is not None and not forced and _outscored(kept)
        if contest is None:
            if kept is None:
                raise Error(
                    f"Node {tree.ids[node]} is a leaf, so it keeps no rivals. Give a table to score its rows' splits."
                )
            contest = _ranked(kept, by_ratio, won=not (forced or self._looked_ahead))
        self._contest = contest
        ratio_only = ("intrinsic_value", "below_average")
        self._fields = [field.name for field in fields(Rival) if by_ratio or field.name not in ratio_only]
        ranks = [1] if contest.candidates else []
        for place, (ahead, behind) in enumerate(pairwise(contest.candidates), 2):
            level = ahead.eligible == behind.eligible and abs(ahead.score - behind.score) <= contest.tie
            ranks.append(ranks[-1] if level else place)
        sharing = Counter(ranks)
        own = () if tree.is_leaf[node] else fork_at(tree, node).tests[0].branches

        def is_own(candidate: Candidate, fork: Fork) -> bool:
            if kept and not self._given:
                # A kept rival may cut where the tree does, and send missing values the other way.
                return candidate.split is kept.candidates[0].split
            return own in (fork.tests[0].branches, fork.tests[0].branches[::-1])

        super().__init__(
            Rival(
                rank=rank,
                column=fork.tests[0].column.name,
                split=split_text(candidate.split, fork),
                score=candidate.score,
                gain=float(candidate.split["gain"]),
                intrinsic_value=float(candidate.split["intrinsic_value"]) if by_ratio else None,
                chosen=is_own(candidate, fork),
                tied=sharing[rank] > 1,
                below_average=None if candidate.eligible and not self._given else not candidate.eligible,
            )
            for rank, candidate, fork in zip(ranks, contest.candidates, forks_of(tree, contest), strict=True)
        )

    def _records(self) -> list[dict[str, Any]]:
        return [vars(rival) for rival in self]

    def _notes(self) -> list[str]:
        own = FORCED if self._tree.forced[self._node] else "chosen"
        notes = ((own * r.chosen, "tie" * r.tied, "gain below average" * bool(r.below_average)) for r in self)
        return [", ".join(filter(None, note)) for note in notes]

    def _blocks(self) -> Iterator[Block]:
        tree, node, average = self._tree, self._node, self._contest.average_gain
        written, by_ratio = score_writer(tree, self._contest), tree.objective.criterion == "gain_ratio"
        own = FORCED if tree.forced[node] else "chosen"
        yield f"Node {tree.ids[node]} ({rule_text(tree, node)}), on the {'given' if self._given else 'training'} rows"
        if not self:
            yield say("no_split", "en")
            return
        yield table_of(
            ("rank", ">", [str(rival.rank) for rival in self]),
            ("split", "<", [rival.split for rival in self]),
            (say(f"{tree.objective.criterion} gain", "en"), ">", [written(rival.gain) for rival in self]),
            ("intrinsic value", ">", [written(rival.intrinsic_value or 0) * by_ratio for rival in self]),
            ("gain ratio", ">", [written(rival.score) * by_ratio for rival in self]),
            ("note", "<", self._notes()),
        )
        if self._looked_ahead:
            yield LOOKED_AHEAD
        if average is not None:
            yield f"The average gain is {written(average)}."
        if not tree.is_leaf[node] and not any(rival.chosen for rival in self):
            split = split_text(tree.splits.chosen[tree.split_of[node]], fork_at(tree, node))
            yield f"The tree's own split, {own} in training, is not among these: {split}."
