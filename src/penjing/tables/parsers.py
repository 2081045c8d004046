"""Parse numbers, dates and times in the ways that people write them.

A *spelling* is the part of a locale that a single cell may leave open: the decimal mark of a number, or the order of
day, month and year in a date. `tables.locale` chooses one for each column.
"""

import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any, NamedTuple

import numpy as np

from penjing.arrays import Floats

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")
# float64 holds every whole number up to this size exactly.
EXACT_INTEGERS = 2**53

# Digits that start with a zero are a code, such as 007, and not a number. It is searched for in cells joined by lines.
LEADING_ZERO = re.compile(r"^0\d+$", re.MULTILINE)

_UNIT = r"(?:(?:US|R|HK|NT)?\$|[€£¥₹₩₽₺₫฿₪₱%元円]|\b(?:USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|zł|Kč|kr)\b)"
_PLAIN_DIGITS = re.compile(r"[0-9.eE+\-]*")
_WITH_SIGN_AND_UNIT = re.compile(
    rf"(?P<sign>[-+(]?)(?:{_UNIT}\s*)?(?P<inner>[-(]?)(?P<body>.*?)\s?{_UNIT}?(?P<end>[-)]?)"
)


def _digits_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    """An unsigned number, whose digits may be grouped in threes or in the Indian way, as in 12,34,567."""
    gap = rf"[{grouping}'’ \u00a0\u202f]"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
    return re.compile(rf"(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ",'’ \u00a0\u202f"), ",": str.maketrans(",", ".", ".'’ \u00a0\u202f")}

# Full-width characters, and the dashes that stand for a minus sign.
_TO_ASCII = str.maketrans("０１２３４５６７８９．，－−–＋％（）：／￥", "0123456789.,---+%():/¥")

_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:n]: k for k, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_TIME_OF_DAY = (
    r"(?P<noon>[上下]午)?\s?(?P<hour>\d\d?)[:时](?P<minute>\d\d)分?(?::?(?<=\D)(?P<second>\d\d)秒?(?:[.,](?P<part>\d+))?)?"
    r"\s?(?P<half>[ap]\.?m\.?)?\s?(?P<utc>z|utc|gmt)?(?P<zone>[-+]\d\d(?::?\d\d)?)?"
)
_TIME = re.compile(_TIME_OF_DAY, re.IGNORECASE)
# A month's name needs no gap beside it, as in 14MAY2021.
_NO_GAP = r"(?<=\d)(?=[a-z]{3}\d)|(?<=\d[a-z]{3})(?=\d)"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>\d{{1,4}}|[a-z]{{3,9}})(?:st|nd|rd|th)?(?P<gap>\. |[-/.]| +| ?[年년] ?|{_NO_GAP})"
    rf"(?P<b>\d\d?|[a-z]{{3,9}})(?:st|nd|rd|th)?(?:[.,] |[-/.,]| +| ?[月월] ?|{_NO_GAP})"
    rf"(?P<c>\d{{1,4}})(?: ?[日号일]|\.)?(?:(?:[t:]|,? +|(?<=日)){_TIME_OF_DAY})?",
    re.IGNORECASE,
)
# Longer text is not a number or a date, and would be slow to match.
_MAX_LENGTH = 400


def plain_number(text: str, mark: str) -> str | None:
    """A number with this decimal mark as Python writes one, or None. A currency or percent sign is dropped."""
    if len(text) > _MAX_LENGTH:
        return None
    text = text if text.isascii() else text.translate(_TO_ASCII)
    if _DIGITS[mark].fullmatch(text):
        return text.translate(_TO_PYTHON[mark])
    parts = _WITH_SIGN_AND_UNIT.fullmatch(text)
    signs = parts["sign"] + parts["inner"] + parts["end"] if parts else ""
    if not parts or signs not in ("", "+", "-", "()"):
        return None
    sign = "" if signs in ("", "+") else "-"
    if _DIGITS[mark].fullmatch(body := parts["body"]):
        return sign + body.translate(_TO_PYTHON[mark])
    return f"{sign}inf" if body.lower() in ("inf", "infinity", "∞") else None


def parse_number(text: str, mark: str) -> float:
    """Parse text with this decimal mark, or give NaN. A currency or percent sign is ignored, and (12) is -12."""
    return float(plain_number(text, mark) or math.nan)


class MomentLayout(NamedTuple):
    """Where a text has the parts of a date or a time. `fields` names the groups of the day, the month and the year.

    It is None for a time with no date.
    """

    parts: re.Match[str]
    fields: str | None

    @property
    def is_afternoon(self) -> bool | None:
        """Whether the hour is after noon on a 12-hour clock, or None on a 24-hour clock."""
        half = self.parts["half"] or self.parts["noon"]
        return half[0] in "pP下" if half else None


def moment_layout(text: str, order: str) -> MomentLayout | None:
    """The layout of a date, datetime or time, or None. `order` applies only if the text does not show its own."""
    if len(text) > _MAX_LENGTH:
        return None
    text = text if text.isascii() else text.translate(_TO_ASCII)
    if parts := _TIME.fullmatch(text):
        return MomentLayout(parts, None)
    if not (parts := _DATE.fullmatch(text)):
        return None
    a, b, c = parts["a"], parts["b"], parts["c"]
    if a.isalpha() or (len(a) < 4 and order != "ymd" and b.isalpha()):
        order = "mdy" if a.isalpha() else "dmy"
    elif len(a) == 4 or parts["gap"].strip() in ("年", "년"):
        order = "ymd"
    elif not parts["gap"].strip() or (parts["gap"] != "/" and len(c) < 4 and (len(a), len(b)) != (2, 2)):
        return None  # 1.2.10 is a version number, and 12 34 56 is a code.
    fields = {"dmy": "abc", "mdy": "bac", "ymd": "cba"}[order]
    day, month, year = (parts[field] for field in fields)
    has_month = not month.isalpha() or month.lower() in MONTH_NUMBERS
    return MomentLayout(parts, fields) if has_month and not day.isalpha() and len(year) in (2, 4) else None


def full_year(year: Any, n_digits: int) -> Any:
    """A year, or an array of them, in four digits. Two-digit years run from 1969 to 2068, as in POSIX."""
    return year if n_digits == 4 else 1969 + (year - 69) % 100


def _time_of(layout: MomentLayout) -> time:
    parts, zone = layout.parts, UTC if layout.parts["utc"] else None
    hour = int(parts["hour"]) if layout.is_afternoon is None else int(parts["hour"]) % 12 + 12 * layout.is_afternoon
    if parts["zone"]:
        digits = parts["zone"][1:].replace(":", "")
        offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
        zone = timezone(-offset if parts["zone"][0] == "-" else offset)
    microseconds = int((parts["part"] or "").ljust(6, "0")[:6])
    return time(hour, int(parts["minute"]), int(parts["second"] or 0), microseconds, zone)


def parse_datetime(text: str, order: str) -> date | time | None:
    """Parse text as a date, datetime or time, or give None. `order` is as for `moment_layout`."""
    if (layout := moment_layout(text, order)) is None:
        return None
    try:
        if layout.fields is None:
            return _time_of(layout)
        day, month, year = (layout.parts[field] for field in layout.fields)
        found = date(full_year(int(year), len(year)), MONTH_NUMBERS.get(month.lower()) or int(month), int(day))
        return datetime.combine(found, _time_of(layout)) if layout.parts["hour"] else found
    except ValueError:
        return None


def parse_numbers(cells: Sequence[Any], mark: str) -> Floats:
    """Parse cells as numbers, with NaN for any that is not one."""
    # Fast path: all the cells are text that Python's `float` reads in the same way.
    try:
        joined = "".join(cells)
        if _PLAIN_DIGITS.fullmatch(joined) and (mark == "." or "." not in joined):
            return np.fromiter(map(float, cells), float, len(cells))
    except (TypeError, ValueError):
        pass
    return np.array([parse_number(cell, mark) if isinstance(cell, str) else _as_float(cell) for cell in cells], float)


def units_of(cells: Sequence[Any]) -> list[str]:
    """Each number's currency or percent sign, or '' if it has none. If no cell has one, the list is empty."""
    texts = [cell if isinstance(cell, str) else "" for cell in cells]
    if re.fullmatch(r"[0-9.,eE+\-]*", "".join(texts)):
        return []
    unit = re.compile(_UNIT)
    return [found[0] if (found := unit.search(text.translate(_TO_ASCII))) else "" for text in texts]


def _as_float(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, OverflowError):
        return math.nan


def parse_datetimes(cells: Sequence[Any], order: str) -> list[date | time | None]:
    """Parse cells as dates, datetimes and times, with None for any that is not one."""
    parsed = (parse_datetime(cell, order) if isinstance(cell, str) else cell for cell in cells)
    return [value if isinstance(value, date | time) else None for value in parsed]
