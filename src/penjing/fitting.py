"""`penjing.fit`."""

from typing import Any

from penjing.decision_tree import DecisionTree
from penjing.grow import recipes
from penjing.options import Options, spelled_out
from penjing.search.training import train, validation_table
from penjing.tables.training import read_examples


@spelled_out(Options)
def fit(table: Any, target: Any = None, **options: Any) -> DecisionTree:
    """Grow a tree that predicts `target` from the other columns of `table`.

    Parameters
    ----------
    table
        A file's path, a pandas, polars or Arrow frame, a dict of columns, a list of rows or of dicts, a 2-D array, or
        a built-in table. Text, numbers, dates and missing values are taken as they come.
    target
        A column's name, or one value per row. Text, booleans and at most 20 whole numbers are classes, and other
        numbers make a regression. A built-in table knows its own.

    Raises
    ------
    penjing.Error
        For any bad input.

    Examples
    --------
    >>> tree = fit({"age": [22, 25, 47, 52], "buys": ["no", "no", "yes", "yes"]}, "buys", algorithm="cart")
    >>> tree.predict({"age": [30, 40]}).tolist()
    ['no', 'yes']
    """
    checked = Options.checked(options)
    recipes.check(checked)
    examples, _ = read_examples(table, target, checked)
    return DecisionTree(train(examples, checked, validation_table(examples, checked)))
