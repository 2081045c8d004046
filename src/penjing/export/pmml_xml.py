"""Write PMML's XML elements as text. ElementTree would recurse over the nodes of a deep tree."""

import math
from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape, quoteattr

from penjing.column import text_of

# The predicates that always and never hold.
TRUE, FALSE = "<True/>", "<False/>"


def _value_text(value: object) -> str:
    """A value as XML Schema spells it."""
    if isinstance(value, float):
        return text_of(float(value)) if math.isfinite(value) else "INF" if value > 0 else "-INF"
    return str(value).lower() if isinstance(value, bool) else str(value)


def start_tag(tag: str, **attributes: object) -> str:
    """An element's start tag, with its attributes escaped."""
    pairs = (f"{key}={quoteattr(_value_text(value))}" for key, value in attributes.items())
    return f"<{' '.join([tag, *pairs])}>"


def element(tag: str, *content: str, **attributes: object) -> str:
    """An element on one line. Its content must already be XML."""
    start = start_tag(tag, **attributes)
    return f"{start}{''.join(content)}</{tag}>" if content else f"{start[:-1]}/>"


def text_element(tag: str, text: str) -> str:
    """An element on one line that holds some text."""
    return element(tag, escape(text, {"\n": "&#10;", "\r": "&#13;"}))


def element_lines(tag: str, lines: Iterable[str], **attributes: object) -> list[str]:
    """An element on several lines, with its content indented."""
    return [start_tag(tag, **attributes), *(" " + line for line in lines), f"</{tag}>"]


def constant(value: float) -> str:
    """The expression for a float or a boolean."""
    return element("Constant", _value_text(value), dataType="boolean" if isinstance(value, bool) else "double")


def field_ref(name: str) -> str:
    """The expression for a field's value."""
    return element("FieldRef", field=name)


def apply(function: str, *arguments: str) -> str:
    """The expression that calls one of PMML's built-in functions."""
    return element("Apply", *arguments, function=function)


def aggregate(function: str, values: Sequence[str]) -> str:
    """The `sum`, `min` or `max` of any number of expressions. With none, it is 0."""
    if len(values) > 1:
        return apply(function, *values)
    return values[0] if values else constant(0.0)


def derived_field(name: str, expression: str, data_type: str = "double") -> str:
    """The definition of a field that is computed from others."""
    optype = "continuous" if data_type == "double" else "categorical"
    return element("DerivedField", expression, name=name, optype=optype, dataType=data_type)
