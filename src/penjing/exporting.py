"""Write a tree in the format that a file's suffix names."""

import inspect
import os
from collections.abc import Callable, Mapping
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


def export(tree: object, path: str | os.PathLike[str], options: Mapping[str, Any]) -> None:
    """Write a `DecisionTree` to a file, whole or not at all."""
    if not isinstance(path, str | os.PathLike):
        raise Error(f"The path must be a file's name, not {quoted(path)}.")
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise Error(f"Cannot tell the format of {path} from its suffix. End the name in one of {listed(FORMATS)}.")
    method = getattr(tree, FORMATS[suffix])
    for name in options:
        if name not in (taken := _options_of(method)):
            others = f"It takes {listed(taken)}" if taken else "Leave it out"
            raise Error(f"A {suffix} file has no option {quoted(name)}. {others}.")
    content = method(**options)
    with atomic(path, None) as file:
        file.write(content.encode() if isinstance(content, str) else content)
