"""How each column of a table is read, one at a time, so that a fault in one does not hide the others."""

from dataclasses import dataclass

import numpy as np

from penjing import progress
from penjing.column import Column
from penjing.errors import Error, held_warnings
from penjing.messages import tr
from penjing.options import Options
from penjing.tables.infer import TypeInferrer
from penjing.tables.training_table import GivenKinds, encode_features
from penjing.workbench.draft import ColumnType, Draft
from penjing.workbench.node_rows import cell_texts

N_EXAMPLES, ROWS_FOR_EXAMPLES = 4, 10_000


@dataclass(frozen=True)
class ColumnSurvey:
    """A column as it is read, with its share of missing values and its first few cells; or else what is wrong."""

    examples: list[str]
    column: Column | None = None
    missing: float = 0
    problem: str | None = None


def _survey(inferrer: TypeInferrer, position: int, column_type: ColumnType | None) -> ColumnSurvey:
    raw = inferrer.table
    given = {} if column_type in (None, "ignore") else {str(column_type): [raw.names[position]]}
    try:
        (column,), values = encode_features(
            inferrer, [position], GivenKinds.named_in(raw, Options.checked(given)), None
        )
    except Error as error:
        return ColumnSurvey([], problem=str(error))
    is_missing = np.isnan(values[:, 0])
    known = np.flatnonzero(~is_missing)[:ROWS_FOR_EXAMPLES]
    firsts = np.sort(np.unique(values[known, 0], return_index=True)[1])[:N_EXAMPLES]
    return ColumnSurvey(cell_texts(raw, position, known[firsts]), column, float(is_missing.mean()))


def surveys_of(draft: Draft) -> list[tuple[ColumnSurvey, ColumnSurvey]]:
    """For each column, how it is read by default and how it is read as the user chose."""
    table, types = draft.main_table, draft.choices.types
    names, known = table.raw.names, table.surveys
    keys = [((j, None), (j, None if types.get(name) == "ignore" else types.get(name))) for j, name in enumerate(names)]
    wanted = [key for key in dict.fromkeys(key for pair in keys for key in pair) if key not in known]
    inferrer = TypeInferrer(table.raw, Options.checked(draft.choices.reading))
    # The warnings come again when the whole table is read, without those of the columns that are left out.
    with held_warnings():
        found = {}
        for number, key in enumerate(wanted):
            progress.report(tr("reading"), number / len(wanted))
            found[key] = _survey(inferrer, *key)
        # A date such as 03/04/2021 may have needed a later column to show its order.
        known |= {key: _survey(inferrer, *key) if own.problem else own for key, own in found.items()}
    return [(known[default], known[chosen]) for default, chosen in keys]
