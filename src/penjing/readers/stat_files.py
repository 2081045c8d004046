"""Read the files of SPSS, Stata and SAS, with their value labels, through pyreadstat."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from penjing.column import text_of
from penjing.errors import Error
from penjing.messages import tr
from penjing.readers.cells import whole_floats_as_ints
from penjing.readers.column_names import unique_names
from penjing.readers.raw import RawColumn, RawTable, ValueLabels, column_of
from penjing.readers.unreadable import unreadable

# pyreadstat's function for each format.
STAT_READERS = {
    "SPSS": "read_sav",
    "SPSS portable": "read_por",
    "Stata": "read_dta",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}


def read_stat_file(
    path: Path, source: str, format_name: str, encoding: str | None, missing: Collection[str]
) -> RawTable:
    """Read a file's table. A value is missing if the file declares it to be, or if it or its label is in `missing`."""
    try:
        import pyreadstat
    except ImportError:
        raise Error(
            tr(
                "{source} is in the format {format}, and reading that needs pyreadstat: pip install pyreadstat",
                source=source,
                format=format_name,
            )
        ) from None

    # A portable file declares its own characters, and its reader takes no encoding.
    given = {"encoding": encoding} if encoding and format_name != "SPSS portable" else {}
    remarks = [format_name]
    try:
        columns, about = getattr(pyreadstat, STAT_READERS[format_name])(path, output_format="dict", **given)
        label_sets = about.value_labels
        if format_name.startswith("SAS") and (catalog := _catalog_beside(path)):
            label_sets = pyreadstat.read_sas7bcat(catalog, output_format="dict", **given)[1].value_labels
            remarks.append(tr("labels from {name}", name=catalog.name))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise unreadable(source, error) from None

    names = unique_names(list(columns), source)
    labels = [label_sets.get(about.variable_to_label.get(name), {}) for name in columns]
    is_ordinal = [about.variable_measure.get(name) == "ordinal" for name in columns]
    cells = list(map(whole_floats_as_ints, columns.values()))
    shown = [
        [own.get(cell, cell) for cell in column] if own else column for column, own in zip(cells, labels, strict=True)
    ]

    def column(j: int) -> RawColumn:
        if not labels[j]:
            return column_of(cells[j], names[j])
        blanks = {cell for cell in set(cells[j]) if text_of(cell) in missing or labels[j].get(cell) in missing}
        kept = [None if cell in blanks else cell for cell in cells[j]]
        if all(cell is None or isinstance(cell, int | float) for cell in kept):
            return ValueLabels(np.array(kept, float), labels[j], ordered=is_ordinal[j]).column()
        return column_of([labels[j].get(cell, cell) for cell in kept], names[j])

    n_rows = max(map(len, shown), default=0)
    return RawTable(names, n_rows, column, source=source, written=shown.__getitem__, remarks=remarks)


def _catalog_beside(path: Path) -> Path | None:
    """SAS keeps value labels in a catalog, which has the table's name or SAS's default one."""
    return next(filter(Path.is_file, (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))), None)
