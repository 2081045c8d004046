"""The manual's page on the Python API, from the public names' signatures and docstrings."""

import dataclasses
import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from markdown_text import docstring_blocks, escaped, fenced, table, wrapped

import penjing
from penjing.options.definition import OptionSet
from penjing.views.document import Document, TabularDocument

FUNCTIONS = ["fit", "load", "cross_validate", "compare", "stability", "steps", "from_sklearn", "workbench"]
TREE_CLASSES = ["DecisionTree", "Node"]
ESTIMATORS = ["TreeClassifier", "TreeRegressor"]
MODULES = ["plot", "formulas", "datasets"]
ERRORS = ["Error", "DataWarning"]
MAX_SIGNATURE_WIDTH = 88


def _signature(name: str, function: Any) -> str:
    """A call with each parameter and its default. Options that `help` lists one by one are `**options` again."""
    code = inspect.unwrap(function).__code__
    declared = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self" and (parameter.name in declared or parameter.kind == parameter.VAR_KEYWORD)
    ]
    if code.co_flags & inspect.CO_VARKEYWORDS and parameters[-1].kind != inspect.Parameter.VAR_KEYWORD:
        parameters.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    lines = [f"{name}("]
    for part in str(inspect.Signature(parameters))[1:].split(" "):
        if len(lines[-1] + part) > MAX_SIGNATURE_WIDTH:
            lines.append("    ")
        lines[-1] += f"{part} "
    return fenced("py", "\n".join(line.rstrip() for line in lines))


def _function(name: str, function: Any) -> Iterator[str]:
    yield f"### {name.removeprefix('penjing.')}"
    yield _signature(name, function)
    yield from docstring_blocks(inspect.getdoc(function))


def _members(cls: type) -> dict[str, Any]:
    """The public members that penjing defines for a class, but not those that every result or set of options has."""
    return {
        name: member
        for base in reversed(cls.__mro__)
        if base.__module__.startswith("penjing") and base not in (Document, TabularDocument, OptionSet)
        for name, member in vars(base).items()
        if not name.startswith("_")
    }


def _class(cls: type) -> Iterator[str]:
    """A class's docstring, fields and properties."""
    yield from docstring_blocks(inspect.getdoc(cls))
    if dataclasses.is_dataclass(cls) and cls.__name__ not in (*TREE_CLASSES, *ESTIMATORS):
        yield wrapped(f"Its fields are {', '.join(f'`{field.name}`' for field in dataclasses.fields(cls))}.")
    properties = {name: own for name, own in _members(cls).items() if isinstance(own, property | cached_property)}
    if properties:
        yield table(["Attribute", "Meaning"], [[f"`{name}`", escaped(own.__doc__)] for name, own in properties.items()])


def _methods(cls: type) -> dict[str, Any]:
    return {
        name: member
        for name, member in _members(cls).items()
        if inspect.isfunction(member) and member.__module__.startswith("penjing")
    }


def _method_table(methods: dict[str, Any]) -> Iterator[str]:
    calls = [f"`{_signature(name, method).splitlines()[1]}`" for name, method in methods.items()]
    if calls:
        meanings = [escaped(inspect.getdoc(method)) for method in methods.values()]
        yield table(["Method", "What it does"], zip(calls, meanings, strict=True))


def _classes(names: list[str]) -> Iterator[str]:
    for name in names:
        yield f"### {name}"
        yield from _class(getattr(penjing, name))
        yield from _method_table(_methods(getattr(penjing, name)))


def blocks() -> Iterator[str]:
    """The page."""
    yield "# Python API"
    yield wrapped(
        "Everything here is imported with `import penjing`, and `penjing.__version__` names the release. "
        "`**options` and `**reading` stand for the "
        "[options](options.md), and `lang` chooses [the language](../how-to/chinese.md) of the result. "
        "The package is typed, so an editor completes the options and a type checker rejects a misspelt one."
    )
    yield "## Functions"
    for name in FUNCTIONS:
        yield from _function(f"penjing.{name}", getattr(penjing, name))
    yield "## DecisionTree"
    yield from _class(penjing.DecisionTree)
    own = _methods(penjing.DecisionTree)
    for name in sorted(own, key=lambda name: name not in vars(penjing.DecisionTree)):
        yield from _function(f"tree.{name}", own[name])
    yield "## Node"
    yield from _class(penjing.Node)
    yield "## Results"
    yield "A result prints as text, and shows as HTML in a notebook. It also has these methods:"
    shared = {name: getattr(TabularDocument, name) for name in dir(TabularDocument) if not name.startswith("_")}
    yield from _method_table(shared)
    yield from _classes([name for name in penjing.__all__ if name not in FUNCTIONS + TREE_CLASSES + MODULES + ERRORS])
    yield "## Estimators"
    yield from _classes(ESTIMATORS)
    for name in MODULES:
        module = getattr(penjing, name)
        yield f"## penjing.{name}"
        yield from docstring_blocks(inspect.getdoc(module))
        for function in module.__all__:
            yield from _function(f"penjing.{name}.{function}", getattr(module, function))
    yield "## Errors"
    yield from _classes(ERRORS)
