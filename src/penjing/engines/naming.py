"""Name the columns that a tree's answers add to a table."""

from penjing.errors import quoted, warn


def untaken(names: list[str], taken: list[str]) -> list[str]:
    """The names, all with one number if the table has some of them already. SQL ignores their case."""
    count, folded = 1, set(map(str.casefold, taken))
    while not folded.isdisjoint(map(str.casefold, tried := [name + f"_{count}" * (count > 1) for name in names])):
        count += 1
    if count > 1:
        warn(f"The table already has predictions, so the new column is {quoted(tried[0])}.")
    return tried
