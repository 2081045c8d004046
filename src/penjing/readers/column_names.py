"""Give every column a name of its own."""

from collections.abc import Sequence

from penjing import limits
from penjing.errors import Error, quoted, warn
from penjing.messages import tr


def unique_names(names: Sequence[str], source: str) -> list[str]:
    """Number each repeat of a name, with a warning, so that the second `x` is `x_2`. Too many columns are refused."""
    if len(names) > limits.COLUMNS:
        raise Error(
            tr(
                "{source} has {count:,} columns, and the limit is {limit:,}. Drop some, or transpose it.",
                source=source,
                count=len(names),
                limit=limits.COLUMNS,
            )
        )
    taken, counts = set(names), dict.fromkeys(names, 0)
    unique: list[str] = []
    for name in names:
        counts[name] += 1
        if counts[name] == 1:
            unique.append(name)
            continue
        while (renamed := f"{name}_{counts[name]}") in taken:
            counts[name] += 1
        taken.add(renamed)
        unique.append(renamed)
        warn(
            tr(
                "The column name {name} is repeated in {source}, so column {number} is called {renamed}. "
                "Rename it, or leave one out with {option.ignore}.",
                name=quoted(name),
                source=source,
                number=len(unique),
                renamed=quoted(renamed),
            )
        )
    return unique


def default_names(count: int) -> list[str]:
    """The names `x0`, `x1` and so on, for columns that have none. Too many columns are refused."""
    names = [f"x{j}" for j in range(min(count, limits.COLUMNS + 1))]
    return names if count <= limits.COLUMNS else unique_names(names, tr("The table"))
