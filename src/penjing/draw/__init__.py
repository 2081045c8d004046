"""A fitted tree to look at: the picture, the report and the charts.

A *card* is a node's box and a *tag* is the label on the branch into it. A *folded* node stands for all below it.
"""
