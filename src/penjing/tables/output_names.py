"""Name the columns of predictions that are added to a table."""

from penjing.errors import quoted, warn
from penjing.messages import tr


def _numbered(names: list[str], taken: set[str]) -> list[str]:
    unique, number = list(names), 1
    while not taken.isdisjoint(map(str.casefold, unique)):
        number += 1
        unique = [f"{name}_{number}" for name in names]
    return unique


def unique_output_names(names: list[str], taken: list[str]) -> list[str]:
    """The names, with a suffix such as `_2` if the table has them already. Case is ignored, as it is in SQL.

    The prediction and the probabilities share one suffix. A table may well have a column named `label` or `leaf` for
    another reason, so those are numbered on their own.
    """
    folded = set(map(str.casefold, taken))
    answers = [name for name in names if name == "prediction" or name.startswith("probability_")]
    unique = dict(zip(answers, _numbered(answers, folded), strict=True))
    if answers and unique[answers[0]] != answers[0]:
        warn(tr("The table already has predictions, so the new column is {name}.", name=quoted(unique[answers[0]])))
    for name in names:
        if name not in unique:
            (unique[name],) = _numbered([name], folded)
            if unique[name] != name:
                warn(
                    tr(
                        "The table already has {old}, so the new column is {new}.",
                        old=quoted(name),
                        new=quoted(unique[name]),
                    )
                )
    return [unique[name] for name in names]
