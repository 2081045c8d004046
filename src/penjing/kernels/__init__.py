"""Compiled loops over flat arrays, in Cython's pure-Python mode. The caller owns every buffer.

Glossary
--------
values
    The encoded table, rows by columns: a number, or a level's code; NaN if missing, -1 for an unseen level.
slot
    One row's presence at one node. A fractional row has a slot at each node that it reaches.
span
    A node's run of slots, as (start, stop).
cells
    Per column and slot, what the search reads: an entry for a sorted column, else the code plus one (0 if missing).
    A node's cells lie together, column after column, from its span's start times the number of columns.
entry
    `slot << 1 | rises`, in order of value with missing values last. The slot counts from the start of the node's
    span, and `rises` is 1 if the value is above the one before it.
sums
    A node's weight per class; for regression its weight, mean, and sum of squared deviations.
residual
    A slot's weight times its target's distance from the node's mean. With two classes the target is 0 or 1.
emphasis
    A factor per class, from the costs, that tilts the criterion and nothing else.
purity
    Minus weight times impurity, leaving out terms that cancel. A split gains its branches' purity less the node's.
"""

from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from pkgutil import iter_modules

for _module in iter_modules(__path__, f"{__name__}."):
    _spec = find_spec(_module.name)
    if _spec is None or not isinstance(_spec.loader, ExtensionFileLoader):
        # Run as Python, a kernel's integers overflow silently.
        raise ImportError(f"{_module.name} is not compiled. Install penjing with `pip install .`, or run `make setup`.")
