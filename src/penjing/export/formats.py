"""Write a tree in the format that a file's suffix names."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from penjing.atomic_write import atomic, output_suffix
from penjing.errors import Error, listed, quoted
from penjing.messages import Option, as_argument, enumeration, tr
from penjing.options import ReadingOptions, StyleOptions, definitions

# For each suffix, the `DecisionTree` method that returns the file's text or bytes. Its parameters are the options.
FORMATS = {
    ".svg": "to_svg",
    ".png": "to_png",
    ".pdf": "to_pdf",
    ".dot": "to_dot",
    ".html": "to_html",
    ".sql": "to_sql",
    ".py": "to_python",
    ".onnx": "to_onnx",
    ".pmml": "to_pmml",
}


class _QuotedOption(Option):
    """An option that Python shows in quotes, as it shows any text that a user typed. It is respelled as usual."""

    def __format__(self, value: str) -> str:
        spelled = super().__format__(value)
        return quoted(self.name) if spelled == as_argument(self) else spelled


def _option_names(method: Callable[..., Any]) -> list[str]:
    """The names of a method's parameters, with `**reading` and `**style` expanded to their options."""
    expanded = {"reading": list(definitions(ReadingOptions)), "style": list(definitions(StyleOptions))}
    return [option for name in inspect.signature(method).parameters for option in expanded.get(name, [name])]


def format_of(path: str | os.PathLike[str]) -> str:
    """Return a file's suffix in lower case, or raise an `Error` if it is not one of `FORMATS`."""
    suffix = output_suffix(path)
    if suffix not in FORMATS:
        raise Error(
            tr(
                "Cannot tell the format of {path} from its suffix. End the name in one of {suffixes}.",
                path=path,
                suffixes=listed(FORMATS),
            )
        )
    return suffix


def check_options(tree: object, suffix: str, given: Iterable[str]) -> None:
    """Raise an `Error` if the format does not take one of the given options."""
    accepted = _option_names(getattr(tree, FORMATS[suffix]))
    unknown = [name for name in given if name not in accepted]
    if not unknown:
        return
    name = _QuotedOption(unknown[0])
    if accepted:
        message = tr(
            "A {suffix} file has no option {name}. It takes {accepted}.",
            suffix=suffix,
            name=name,
            accepted=enumeration([_QuotedOption(other) for other in accepted]),
        )
    else:
        message = tr("A {suffix} file has no option {name}. Leave it out.", suffix=suffix, name=name)
    raise Error(message)


def export(tree: object, path: str | os.PathLike[str], options: Mapping[str, Any]) -> None:
    """Write a `DecisionTree` to a file. The write is atomic, so a failure leaves no partial file."""
    suffix = format_of(path)
    check_options(tree, suffix, options)
    content = getattr(tree, FORMATS[suffix])(**options)
    with atomic(path, None) as file:
        file.write(content.encode() if isinstance(content, str) else content)
