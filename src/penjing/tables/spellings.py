"""The ways that people write numbers and dates. A spelling is a decimal mark, or an order of day, month and year."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, timezone
from typing import Any

import numpy as np

from penjing.tree.loss import Floats
from penjing.tree.schema import encode_moment

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")

CODE = re.compile(r"^0\d+$", re.MULTILINE)

_UNIT = r"(?:(?:US|R|HK|NT)?\$|[€£¥₹₩₽₺₫฿₪₱%元円]|\b(?:USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|zł|Kč|kr)\b)"
_PLAIN = re.compile(r"[0-9.eE+\-]*")
_WRAPPED = re.compile(rf"(?P<sign>[-+(]?)(?:{_UNIT}\s*)?(?P<inner>[-(]?)(?P<body>.*?)\s?{_UNIT}?(?P<end>[-)]?)")


def _digits(mark: str, grouping: str) -> re.Pattern[str]:
    gap = rf"[{grouping}'’ \u00a0\u202f]"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
    return re.compile(rf"(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ",'’ \u00a0\u202f"), ",": str.maketrans(",", ".", ".'’ \u00a0\u202f")}

_TO_ASCII = str.maketrans("０１２３４５６７８９．，－−–＋％（）：／￥", "0123456789.,---+%():/¥")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:n]: k for k, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_CLOCK = (
    r"(?P<noon>[上下]午)?\s?(?P<hour>\d\d?)[:时](?P<minute>\d\d)分?(?::?(?<=\D)(?P<second>\d\d)秒?(?:[.,](?P<part>\d+))?)?"
    r"\s?(?P<half>[ap]\.?m\.?)?\s?(?:z|utc|gmt)?(?P<zone>[-+]\d\d(?::?\d\d)?)?"
)
_TIME = re.compile(_CLOCK, re.IGNORECASE)
# A month's name needs no gap beside it, as in 14MAY2021.
_NO_GAP = r"(?<=\d)(?=[a-z]{3}\d)|(?<=\d[a-z]{3})(?=\d)"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>\d{{1,4}}|[a-z]{{3,9}})(?:st|nd|rd|th)?(?P<gap>\. |[-/.]| +| ?[年년] ?|{_NO_GAP})"
    rf"(?P<b>\d\d?|[a-z]{{3,9}})(?:st|nd|rd|th)?(?:[.,] |[-/.,]| +| ?[月월] ?|{_NO_GAP})"
    rf"(?P<c>\d{{1,4}})(?: ?[日号일]|\.)?(?:(?:[t:]|,? +|(?<=日)){_CLOCK})?",
    re.IGNORECASE,
)
# Longer text is no number or date, and is not worth matching.
_LONGEST = 400


def number_from(text: str, mark: str) -> float:
    """The number that some text spells with this decimal mark, or NaN. A currency or percent sign is passed over."""
    if len(text) > _LONGEST:
        return math.nan
    text = text if text.isascii() else text.translate(_TO_ASCII)
    if _DIGITS[mark].fullmatch(text):
        return float(text.translate(_TO_PYTHON[mark]))
    parts = _WRAPPED.fullmatch(text)
    signs = parts["sign"] + parts["inner"] + parts["end"] if parts else ""
    if not parts or signs not in ("", "+", "-", "()"):
        return math.nan
    if _DIGITS[mark].fullmatch(body := parts["body"]):
        size = float(body.translate(_TO_PYTHON[mark]))
    else:
        size = math.inf if body.lower() in ("inf", "infinity", "∞") else math.nan
    return size if signs in ("", "+") else -size


def _clock(parts: re.Match[str]) -> time:
    hour, zone = int(parts["hour"]), None
    if half := parts["half"] or parts["noon"]:
        hour = hour % 12 + 12 * (half[0] in "pP下")
    if parts["zone"]:
        digits = parts["zone"][1:].replace(":", "")
        zone = timezone(timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0)) * int(parts["zone"][0] + "1"))
    microseconds = int((parts["part"] or "").ljust(6, "0")[:6])
    return time(hour, int(parts["minute"]), int(parts["second"] or 0), microseconds, zone)


def moment_from(text: str, order: str) -> date | time | None:
    """The date, datetime or time that some text spells, where `order` settles what the text leaves open."""
    if len(text) > _LONGEST:
        return None
    text = text if text.isascii() else text.translate(_TO_ASCII)
    try:
        if parts := _TIME.fullmatch(text):
            return _clock(parts)
        if not (parts := _DATE.fullmatch(text)):
            return None
        a, b, c = parts["a"].lower(), parts["b"].lower(), parts["c"]
        if a.isalpha() or (len(a) < 4 and order != "ymd" and b.isalpha()):
            order = "mdy" if a.isalpha() else "dmy"
        elif len(a) == 4 or parts["gap"].strip() in ("年", "년"):
            order = "ymd"
        elif not parts["gap"].strip() or (parts["gap"] != "/" and len(c) < 4 and (len(a), len(b)) != (2, 2)):
            return None  # 1.2.10 is a version, and 12 34 56 a code.
        day, month, year = ({"dmy": (a, b, c), "mdy": (b, a, c), "ymd": (c, b, a)})[order]
        if len(year) not in (2, 4):
            return None
        # Two-digit years turn at 1969, as in POSIX.
        full_year = int(year) if len(year) == 4 else 1969 + (int(year) - 69) % 100
        found = date(full_year, _MONTH_NUMBERS[month] if month.isalpha() else int(month), int(day))
        return datetime.combine(found, _clock(parts)) if parts["hour"] else found
    except (ValueError, KeyError):
        return None


def as_numbers(cells: Sequence[Any], mark: str) -> Floats:
    """Cells as numbers, with NaN for any that is not one."""
    try:
        joined = "".join(cells)
        if _PLAIN.fullmatch(joined) and (mark == "." or "." not in joined):
            return np.fromiter(map(float, cells), float, len(cells))
    except (TypeError, ValueError):
        pass
    return np.array([number_from(cell, mark) if isinstance(cell, str) else _as_float(cell) for cell in cells], float)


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


def as_moments(cells: Sequence[Any], order: str) -> list[date | time | None]:
    """Cells as dates, datetimes and times, with None for any that is not one."""
    return [moment_from(c, order) if isinstance(c, str) else c if isinstance(c, date | time) else None for c in cells]


def read_as(cells: Sequence[Any], kind: str, spelling: str) -> Floats:
    """Cells as a column of this kind encodes them, with NaN for any that does not fit."""
    if kind == "number":
        return as_numbers(cells, spelling)
    moments = as_moments(cells, spelling)
    return np.array(
        [encode_moment(m, kind) if m and isinstance(m, time) == (kind == "time") else np.nan for m in moments]
    )
