"""How a picture writes a number of rows."""

from penjing.views.format import rows_text


def short_rows_text(rows: float, row_weight: float | None) -> str:
    """The same as `rows_text`. A node box has little room, so large numbers lose their decimals."""
    if rows >= 10:
        # NumPy's own rounding scales by ten first, which rounds twice: it makes 12.4 of 12.349999999999999.
        rows = round(float(rows), 0 if rows >= 100 else 1)
    return rows_text(rows, row_weight)
