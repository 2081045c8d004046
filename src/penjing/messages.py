"""Mark every sentence that a user reads, so that it can be translated and its options can be respelled.

A message is a whole English sentence with named placeholders, and that sentence is its key in the gettext catalogue
under `locale/`. It names an option as `{option.max_depth}`, or an option with a value as `{option.prune:cv}`. Python
shows those as `max_depth` and `prune='cv'`, and the command line as `--max-depth` and `--prune cv`.

>>> message = tr("{count} rows are too few for {option.prune:cv}.", count=3)
>>> message, message.options
("3 rows are too few for prune='cv'.", ['prune'])
"""

import gettext
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

LOCALE_FOLDER = Path(__file__).with_name("locale")
LANGUAGE_VARIABLE = "PENJING_LANG"

_language: ContextVar[str | None] = ContextVar("language", default=None)


@dataclass(frozen=True)
class Option:
    """An option that a message names, with the value to give it if there is one.

    Pass one as a part of a message when the option's name or value is known only at run time.
    """

    name: str
    value: object = None

    def __format__(self, value: str) -> str:
        return _spelling.get()(replace(self, value=_literal(value)) if value else self)


def _literal(text: str) -> object:
    """The value that the text after a placeholder's colon stands for: a whole number, or a word."""
    return int(text) if text.isdigit() else text


def as_argument(option: Option) -> str:
    """Spell an option as Python code does. A name that could be read as an English word gets backticks."""
    if option.value is not None:
        return f"{option.name}={option.value!r}"
    return option.name if "_" in option.name else f"`{option.name}`"


_spelling: ContextVar[Callable[[Option], str]] = ContextVar("spelling", default=as_argument)


@contextmanager
def spelling(spell: Callable[[Option], str]) -> Iterator[None]:
    """Spell the options in the messages that are made inside the block with this function."""
    token = _spelling.set(spell)
    try:
        yield
    finally:
        _spelling.reset(token)


class _AnyOption:
    """What `option` stands for in a template: each of its attributes is the option of that name."""

    def __getattr__(self, name: str) -> Option:
        return Option(name)


class Message(str):
    """A finished sentence that remembers its template and parts. A part may be another message."""

    template: str
    parts: Mapping[str, object]

    def __new__(cls, template: str, parts: Mapping[str, object]) -> Self:
        """Fill in the template."""
        message = super().__new__(cls, template.format(option=_AnyOption(), **parts))
        message.template, message.parts = template, parts
        return message

    def respelled(self, spell: Callable[[Option], str]) -> str:
        """The same sentence with each option spelled by `spell`. Users' text in it is never touched."""
        parts = {
            name: part.respelled(spell) if isinstance(part, Message) else part for name, part in self.parts.items()
        }
        with spelling(spell):
            return str(Message(self.template, parts))

    @property
    def options(self) -> list[str]:
        """The names of the options that the sentence mentions."""
        named: list[Option] = []

        def note(option: Option) -> str:
            named.append(option)
            return ""

        self.respelled(note)
        return list(dict.fromkeys(option.name for option in named))

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.template, self.parts)


@cache
def _language_of(tag: str) -> str:
    lang = re.split(r"[-_.]", tag.lower())[0]
    return lang if lang.isalpha() and (LOCALE_FOLDER / lang).is_dir() else "en"


def current_language() -> str:
    """The language of the enclosing `language` block, or else the one that PENJING_LANG names, or else English."""
    return _language.get() or _language_of(os.environ.get(LANGUAGE_VARIABLE, ""))


def is_language_set() -> bool:
    """Whether the language has been set, so that PENJING_LANG has no say."""
    return _language.get() is not None


def set_language(lang: str) -> None:
    """Change the language until the enclosing `language` block ends."""
    _language.set(lang)


@contextmanager
def language(lang: str | None) -> Iterator[None]:
    """Translate the messages that are made inside the block into a language that has a folder in `locale/`."""
    token = _language.set(lang)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def _catalogue(lang: str) -> gettext.NullTranslations:
    if lang == "en":
        return gettext.NullTranslations()
    return gettext.translation("penjing", LOCALE_FOLDER, [lang])


def catalogue() -> gettext.NullTranslations:
    """The current language's translations."""
    return _catalogue(current_language())


def tr(template: str, /, **parts: object) -> Message:
    """Translate a sentence and fill in its placeholders. The template must be a literal, for Babel to extract."""
    return Message(catalogue().gettext(template), parts)


def trn(singular: str, plural: str, count: int, /, **parts: object) -> Message:
    """The same as `tr`, for a sentence whose grammar depends on a number, which is its placeholder `{count}`."""
    return Message(catalogue().ngettext(singular, plural, count), {"count": count, **parts})


def trc(context: str, template: str, /, **parts: object) -> Message:
    """The same as `tr`, for text that is too short to translate without a `context` that says where it is used."""
    return Message(catalogue().pgettext(context, template), parts)


def translated(text: str) -> str:
    """Translate text that was defined before the language was known, such as an option's help. It has no placeholders.

    Babel cannot see such text, so `declared_texts` in tools/update_catalogue.py has to find it.
    """
    return catalogue().gettext(text) if text else text


def joined(separator: str, parts: list[Any]) -> Message:
    """Join messages, options or text as `str.join` does, so that the options in them can still be respelled."""
    named = {f"part{position}": part for position, part in enumerate(parts)}
    return Message("{separator}".join(f"{{{name}}}" for name in named), {"separator": separator, **named})


def sentences(parts: Iterable[str]) -> str:
    """Some sentences in a row. Not every language puts a space between them."""
    text = ""
    for part in parts:
        text = trc("two sentences", "{first} {second}", first=text, second=part) if text else part
    return text


def enumeration(parts: Iterable[Any]) -> Message:
    """Some names or values as a list in a sentence."""
    return joined(trc("between names", ", "), list(parts))
