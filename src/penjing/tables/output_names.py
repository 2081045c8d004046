"""Name the columns of predictions that are added to a table."""

from penjing.errors import quoted, warn
from penjing.messages import tr


def unique_output_names(names: list[str], taken: list[str]) -> list[str]:
    """The names, or if the table has any of them already, all of them with the same suffix such as `_2`.

    Case is ignored, as it is in SQL.
    """
    folded = set(map(str.casefold, taken))
    unique, number = list(names), 1
    while not folded.isdisjoint(map(str.casefold, unique)):
        number += 1
        unique = [f"{name}_{number}" for name in names]
    if number > 1:
        warn(tr("The table already has predictions, so the new column is {name}.", name=quoted(unique[0])))
    return unique
