"""How a picture writes a number of rows."""

from penjing.messages import trn
from penjing.views.format import amount


def rows_text(weight: float) -> str:
    """'1 row' or '7.5 rows'. A node box has little room, so large weights lose their decimals."""
    if weight >= 10:
        # NumPy's own rounding scales by ten first, which rounds twice: it makes 12.4 of 12.349999999999999.
        weight = round(float(weight), 0 if weight >= 100 else 1)
    rows = amount(weight)
    return trn("{rows} row", "{rows} rows", 1 if rows == "1" else 2, rows=rows)
