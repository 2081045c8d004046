"""Draw a fitted tree as SVG, PNG, PDF or DOT.

`scene` chooses which nodes to show and `layout` places them. `svg` and `dot` then write the scene out.

Glossary
--------
node box
    The rectangle that stands for a node: a title, a headline or a bar that sums up its rows, and some notes.
headline
    The event's rate, by which the node is shaded.
edge label
    The condition that is written on the branch into a node.
open, folded
    A split is open if its children are drawn. Otherwise it is folded, and its box stands for its whole subtree.
dimmed
    When one row's decision path is highlighted, the nodes that are not on it are dimmed.
"""
