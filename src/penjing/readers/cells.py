"""Small operations on single cells and on a file's rows of cells."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

# A row's number in its file, counting from 1, and its cells.
Row = tuple[int, list[Any]]
# White space, and the invisible characters that come along when text is copied from a web page or a PDF.
PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff"
SEPARATORS = ",\t;|"
# How a spreadsheet is kept from taking a code for a number: `="007"`.
WRAPPED_CODE = '="([^"]*)"'
_PLAIN_TYPES = (str, float, int, bool, type(None))


def trimmed(text: str) -> str:
    """Strip a cell's padding, and unwrap a `WRAPPED_CODE`."""
    text = text.strip() if text.isascii() else text.strip(PADDING)
    return text[2:-1] if "=" in text and re.fullmatch(WRAPPED_CODE, text) else text


def composed(text: str) -> str:
    """Text in Unicode's composed form (NFC), in which an é is the same whether it was one character or two."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """Text in a form in which neither case nor composition makes a difference."""
    return composed(text).casefold()


def filled_positions(cells: Sequence[Any]) -> list[int]:
    """The positions of a row's cells that are not empty or white space."""
    return [j for j, cell in enumerate(cells) if not isinstance(cell, str) or cell.strip()]


def has_letter(cell: Any) -> bool:
    """Whether a cell is text with a letter in it."""
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def whole_floats_as_ints(cells: Sequence[Any]) -> list[Any]:
    """Turn 7.0 into 7, as its owner sees it, in a row from a format that stores every number as a float."""
    return [int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell for cell in cells]


def plain(cell: Any) -> Any:
    """Convert any library's scalar to None or to Python's own text, boolean, number, date or time.

    Every kind of NA becomes None, and a duration becomes seconds. A container or a complex number raises `TypeError`.
    """
    if type(cell) in _PLAIN_TYPES:
        return None if cell != cell else cell
    if isinstance(cell, np.datetime64 | np.timedelta64):
        # In a unit finer than microseconds, `item` would give an integer.
        return plain(cell.astype(f"{cell.dtype.kind}8[us]" if cell.dtype != "M8[D]" else cell.dtype).item())
    if isinstance(cell, np.generic) and not isinstance(cell, np.floating):
        return plain(cell.item())
    if type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(cell, Decimal):
        if cell.is_nan():
            return None
        return int(cell) if cell.as_tuple().exponent == 0 else float(cell)
    if isinstance(cell, Real):
        return plain(float(cell))
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, date | time):
        return cell.to_pydatetime(warn=False) if hasattr(cell, "to_pydatetime") else cell
    if isinstance(cell, complex | tuple | list | dict | set | np.ndarray):
        raise TypeError(cell)
    return cell.decode("utf-8", "backslashreplace") if isinstance(cell, bytes) else str(cell)
