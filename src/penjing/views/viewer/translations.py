"""Give a page's template and scripts their text in the current language, from the same catalogue as Python's.

A script calls `tr`, `trn` and `trc` of page/messages.js. Each sentence is one literal in double quotes. Babel overlooks
a call among another's arguments, so there are none. A page knows two plural forms: for one, and for any other count.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from penjing.messages import catalogue, current_language, tr, trc, trn

_LITERAL = r'\s*("(?:[^"\\]|\\.)*")\s*'
_CALL = re.compile(rf"\b(?:tr\({_LITERAL}|(trn|trc)\({_LITERAL},{_LITERAL})[,)]")


def calls_in(text: str) -> Iterator[tuple[str, ...]]:
    """For each message in a script or a template, the name of the function that is called and then its literals."""
    for only, function, first, second in _CALL.findall(text):
        yield (function, json.loads(first), json.loads(second)) if function else ("tr", json.loads(only))


def _entry(function: str, *literals: str) -> tuple[str, str | list[str]]:
    """A message's key, as in a .mo file, and its translation with the placeholders still in it."""
    if function == "tr":
        return literals[0], catalogue().gettext(literals[0])
    first, second = literals
    if function == "trc":
        return f"{first}\x04{second}", catalogue().pgettext(first, second)
    return f"{first}\0{second}", [catalogue().ngettext(first, second, count) for count in (1, 2)]


def catalogue_module(scripts: Iterable[str]) -> str:
    """What takes the place of page/catalogue.js: the translations of these scripts' messages, and no others."""
    translations = dict(_entry(*call) for script in scripts for call in calls_in(script))
    # The report has this inside a script element, which a closing tag would end even within a string.
    literal = json.dumps(translations, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    return f"export const LANGUAGE = {json.dumps(current_language())};\nexport const TRANSLATIONS = {literal};\n"


def rendered(template: Path, **values: Any) -> str:
    """Fill in a Jinja template, which escapes all text. It has `lang`, and can call `tr`, `trn` and `trc`."""
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    environment.globals |= {"lang": current_language(), "tr": tr, "trn": trn, "trc": trc}
    return environment.from_string(template.read_text(encoding="utf-8")).render(values)
