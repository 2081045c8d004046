"""How an option is declared, looked up, checked and listed in a function's help."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Self, TypeVar

from penjing.errors import Error, quoted, suggestion
from penjing.messages import tr
from penjing.options.kinds import Kind
from penjing.options.meanings import meanings_of

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Definition:
    """What an option accepts and means. `group` is the heading under which `--help` and the manual list it."""

    group: str
    kind: Kind
    help: str
    default: Any


def option(group: str, kind: Kind, help: str, default: Any = None) -> Any:
    """Declare an option as a field of an `OptionSet`."""
    return field(default=default, metadata={"definition": Definition(group, kind, help, default)})


@cache
def definitions(option_set: type) -> dict[str, Definition]:
    """The options of an `OptionSet` class, by name."""
    return {declared.name: declared.metadata["definition"] for declared in fields(option_set)}


def _no_language_hint() -> str:
    return tr(
        "Give it to what shows the result, as in `tree.to_text(lang='zh')`, "
        "or set the environment variable PENJING_LANG."
    )


class OptionSet:
    """The base of the dataclasses whose fields are options."""

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """Build the set from a user's arguments, checking each one on its own. None stands for the default."""
        known = definitions(cls)  # type: ignore[arg-type]
        for name in given:
            if name not in known:
                hint = _no_language_hint() if name == "lang" else suggestion(name, known)
                raise Error(tr("There is no option {name}. {hint}", name=quoted(name), hint=hint))
        return cls(**{name: known[name].kind.check(name, value) for name, value in given.items() if value is not None})

    def without(self, names: Iterable[str]) -> Self:
        """The same options, with some of them unset."""
        return type(self)(**(vars(self) | dict.fromkeys(names)))


def _listed(name: str, entry: Definition) -> str:
    """An option's lines in a docstring."""
    choices = [f"{choice!r}: {text}" for choice, text in meanings_of(name, entry.kind.metavar).items()]
    return "\n    ".join([f"\n{name}", entry.help, *choices])


def lists_options(option_set: type) -> Callable[[Function], Function]:
    """Make `help` and `inspect.signature` list a function's `**options` by name."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        added = {name: entry for name, entry in definitions(option_set).items() if name not in signature.parameters}
        parameters = [own for own in signature.parameters.values() if own.kind != own.VAR_KEYWORD]
        for name, entry in added.items():
            parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=entry.default))
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        listing = "".join(_listed(name, entry) for name, entry in added.items())
        function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\nOptions\n-------{listing}"
        return function

    return decorate
