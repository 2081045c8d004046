"""Write a fitted tree as SQL, Python, ONNX or PMML. An export gives the same answers as `predict`, or it is refused.

No format decides anything for itself. Each one translates the same three descriptions:

- `tree/conditions.py` says which branch a row takes.
- `tables/cell_rules.py` says how a cell is read. `inputs.py` adds the type in which a format receives it.
- `task_export.py` holds all that differs between tasks, including the rule that picks a class.

A fractional row is one that goes down every branch of a split, because the value that the split tests is missing. Its
outputs are the weighted sum of those of the leaves that it reaches.
"""
