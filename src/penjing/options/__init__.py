"""Every option, defined once for `fit`, the estimators, the command line and the docs.

To add an option, add a field in `option_sets.py` and the line in `keywords.py` that its test then asks for.
"""

from penjing.options.definition import Definition, definitions, lists_options
from penjing.options.option_sets import (
    ClassOptions,
    ColumnOptions,
    CrossValidationOptions,
    EngineOptions,
    GrowingOptions,
    Options,
    ReadingOptions,
    RegrowOptions,
    StyleOptions,
    TreeOptions,
)

__all__ = [
    "ClassOptions",
    "ColumnOptions",
    "CrossValidationOptions",
    "Definition",
    "EngineOptions",
    "GrowingOptions",
    "Options",
    "ReadingOptions",
    "RegrowOptions",
    "StyleOptions",
    "TreeOptions",
    "definitions",
    "lists_options",
]
