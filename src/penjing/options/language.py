"""The `lang` argument, which every view takes."""

import functools
import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from penjing.errors import Error, listed, quoted
from penjing.messages import LANGUAGE_VARIABLE, current_language, is_language_set, language, tr
from penjing.options.choices import Language
from penjing.options.kinds import LanguageTag

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

LANGUAGES = LanguageTag.of(Language)


def check_language_variable() -> None:
    """Refuse a PENJING_LANG that names no language of ours, unless something else has set the language."""
    if not is_language_set() and (tag := os.environ.get(LANGUAGE_VARIABLE)) and not LANGUAGES.accepts(tag):
        raise Error(
            tr(
                "The environment variable {name} must be one of {choices}, not {value}.",
                name=LANGUAGE_VARIABLE,
                choices=listed(LANGUAGES.choices),
                value=quoted(tag),
            )
        )


def chosen_language(lang: object) -> str:
    """The language that a `lang` argument asks for. None stands for the current one, which PENJING_LANG may set."""
    if lang is not None:
        return LANGUAGES.check("lang", lang)
    check_language_variable()
    return current_language()


def takes_lang(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Run a function in the language of its keyword argument `lang`, which the function itself need not read."""

    @functools.wraps(function)
    def run(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        with language(chosen_language(keywords.get("lang"))):
            return function(*arguments, **keywords)

    return run
