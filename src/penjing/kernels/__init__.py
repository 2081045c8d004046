"""Compiled loops over flat arrays, written in Cython's pure-Python mode.

A kernel takes its inputs as a few named bundles, which `_bundles.py` defines, and writes its results to arrays that the
caller allocates. It allocates its own scratch space and releases the GIL. Several threads can therefore run it at once,
each on its own `Block` of nodes and columns.

Glossary
--------
values
    The encoded table, rows by columns. A value is a number or a level's code. It is NaN if it is missing, and UNSEEN
    for a level that training did not meet.
slot
    One row's presence at one node, with its weight there. A fractional row has a slot at every node that it reaches.
span
    The (start, stop) of a node's slots, which are adjacent.
sorted column, coded column
    A numeric column is usually sorted once, kept in order within every node, and searched by one scan. A category, or
    a numeric column with few distinct values, is coded as small integers and searched through a histogram.
entries
    What the split search reads in place of the values: one integer for each column and slot. A node's entries are
    adjacent, one column after another, and begin at its span's start times the number of columns.

    In a coded column the entries are in slot order. Each is the code plus one, or 0 for a missing value.

    In a sorted column they are in order of value, with missing values last. Each is `slot << 1 | rises`, where the
    slot counts from the start of the node's span, and `rises` is 1 if the value is above the one before it. The scan
    thus knows where it may cut without reading the table.
histogram, bin
    The sums of a node's slots for each code of one column. A bin holds those of one code.
binned table
    A large table in which every cell has a two-byte code. In a sorted column the code rises with the value, and a bin
    holds a range of codes. Large nodes are searched through histograms of these codes, and have no entries.
edge, open bin
    An edge is the cut between two bins. A bin is open if a cut inside it, or at one of its edges, may be the best.
shortlist, stand-in
    The slots in a column's open bins, which are sorted and scanned. Each stretch of other bins is replaced by a
    stand-in: one slot for each class, with the stretch's sums and one of its values.
cut
    A position between two neighbouring values. Only the cuts that are kept are given a threshold.
candidate
    One column's best split at one node.
known
    Not missing in the column at hand.
sums
    A node's weight per class. For regression they are its weight, its mean and its sum of squared deviations. For
    rates they are its weight, its events, its deviance and its exposure.
residual
    A slot's weight times its target's deviation from the node's mean. With two classes the target is 0 or 1. For rates
    it is the weight times the events, and the slot also has its weight times its exposure.
altered priors
    A factor on each class's weight, which makes the criterion sensitive to costs. Size limits ignore it.
effective weight
    A weight after those factors.
purity
    Minus the effective weight times the impurity, without the terms that cancel between a node and its branches. A
    split's gain is its branches' purity minus the node's. scikit-learn calls this the proxy impurity improvement.
"""

from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from pkgutil import iter_modules

from penjing.kernels._bundles import (
    BinLayout,
    CandidateTable,
    ChildLayout,
    Histograms,
    NodeSplits,
    PessimisticParams,
    PruningState,
    PruningTable,
    SearchNodes,
    SearchParams,
    SearchTable,
    Shortlist,
    SlotMove,
    Slots,
    TreeArrays,
    Visits,
)

__all__ = [
    "BinLayout",
    "CandidateTable",
    "ChildLayout",
    "Histograms",
    "NodeSplits",
    "PessimisticParams",
    "PruningState",
    "PruningTable",
    "SearchNodes",
    "SearchParams",
    "SearchTable",
    "Shortlist",
    "SlotMove",
    "Slots",
    "TreeArrays",
    "Visits",
]


def _require_compiled() -> None:
    """Refuse to run a kernel as Python, where its integers would overflow silently."""
    for module in iter_modules(__path__):
        if module.name.startswith("_"):
            continue
        name = f"{__name__}.{module.name}"
        spec = find_spec(name)
        if spec is None or not isinstance(spec.loader, ExtensionFileLoader):
            raise ImportError(f"{name} is not compiled. Install penjing with `pip install .`, or run `make setup`.")


_require_compiled()
