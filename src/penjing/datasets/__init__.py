"""Small built-in tables. CREDITS.md, beside this file, gives their sources."""

from penjing.errors import Error, quoted, suggestion
from penjing.messages import tr
from penjing.readers import built_in
from penjing.views.built_in_table import BuiltInTable

__all__ = ["load", "names"]


class Dataset(built_in.Dataset):
    """A built-in table that prints its rows, and shows them in a notebook.

    It can be used wherever a path can, as in `pandas.read_csv(dataset)`.
    """

    # A pickled estimator may hold one as its `validation`, so this class must stay in this module.

    def __str__(self) -> str:
        return str(BuiltInTable(self))

    def _repr_html_(self) -> str:
        return BuiltInTable(self)._repr_html_()


_TABLES = {name: Dataset(**vars(table)) for name, table in built_in.BUILT_IN.items()}


def names() -> list[str]:
    """The names that `load` takes."""
    return list(_TABLES)


def load(name: str) -> Dataset:
    """Load a built-in table, which can be passed wherever a table is expected.

    It carries its target, the order of its classes and levels, and its `credit`. Printing it shows its rows.
    """
    if not isinstance(name, str) or name not in _TABLES:
        raise Error(tr("There is no built-in table {name}. {hint}", name=quoted(name), hint=suggestion(name, _TABLES)))
    return _TABLES[name]
