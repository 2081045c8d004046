"""Write a tree in the format that a file's suffix names."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from penjing.errors import Error, listed, quoted
from penjing.options import ReadingOptions, definitions
from penjing.writing import atomic

# For each suffix, the `DecisionTree` method that gives the file's text or bytes. Its parameters are the options.
FORMATS = {
    ".svg": "to_svg",
    ".png": "to_png",
    ".dot": "to_dot",
    ".html": "to_html",
    ".sql": "to_sql",
    ".py": "to_python",
    ".onnx": "to_onnx",
    ".pmml": "to_pmml",
}


def _options_of(method: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(method).parameters
    return [option for name in parameters for option in (definitions(ReadingOptions) if name == "reading" else [name])]


def format_of(path: str | os.PathLike[str]) -> str:
    """A file's suffix, which is one of `FORMATS`."""
    if not isinstance(path, str | os.PathLike):
        raise Error(f"The path must be a file's name, not {quoted(path)}.")
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise Error(f"Cannot tell the format of {path} from its suffix. End the name in one of {listed(FORMATS)}.")
    return suffix


def check_options(tree: object, suffix: str, given: Iterable[str], spell: Callable[[str], str] = quoted) -> None:
    """Refuse an option that a format does not take. `spell` names an option as the user would."""
    taken = _options_of(getattr(tree, FORMATS[suffix]))
    for name in given:
        if name not in taken:
            others = f"It takes {', '.join(map(spell, taken))}" if taken else "Leave it out"
            raise Error(f"A {suffix} file has no option {spell(name)}. {others}.")


def export(tree: object, path: str | os.PathLike[str], options: Mapping[str, Any]) -> None:
    """Write a `DecisionTree` to a file, whole or not at all."""
    suffix = format_of(path)
    check_options(tree, suffix, options)
    content = getattr(tree, FORMATS[suffix])(**options)
    with atomic(path, None) as file:
        file.write(content.encode() if isinstance(content, str) else content)
