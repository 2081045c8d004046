"""The named settings of `compare`: which options they may change, and how they are laid over the shared ones."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from penjing.errors import Error, listed, quoted, warn
from penjing.messages import Option, tr
from penjing.options import GrowingOptions, Options, definitions, kinds
from penjing.options.choices import Algorithm

# The options that choose the folds, and what is measured on them.
_SCORING_OPTIONS = ("cv", "random_state", "scoring", "event")
# The options that change only the fit. Any other changes the table's rows, its values or its target.
_FIT_OPTIONS = (*definitions(GrowingOptions), "features", "ignore", "monotonic_cst", "class_weight", "costs")


@contextmanager
def naming_setting(name: str) -> Iterator[None]:
    """Start the message of any error in the block with the name of the setting that it is about."""
    try:
        yield
    except Error as error:
        raise Error(tr("In the setting {name}: {message}", name=quoted(name), message=error.message)) from None


def _refuse_shared_only(option: Option) -> None:
    if option.name in _SCORING_OPTIONS:
        raise Error(
            tr(
                "Every setting is scored on the same folds and in the same way, so give {given} once, outside the "
                "settings.",
                given=option,
            )
        )
    if option.name not in _FIT_OPTIONS:
        raise Error(
            tr(
                "Every setting reads the table in the same way, so give {given} once, outside the settings.",
                given=option,
            )
        )


def _laid_over(shared: Options, setting: Any) -> Options:
    if not isinstance(setting, Mapping):
        raise Error(tr("Its options must be a dict, such as {{'max_depth': 3}}, not {value}.", value=quoted(setting)))
    given = Options.checked(setting)
    for name in setting:
        _refuse_shared_only(Option(name))
    options = replace(shared, **{name: getattr(given, name) for name in setting})
    if options.is_rate != shared.is_rate:
        raise Error(tr("Every setting predicts the same thing, so {option.criterion:poisson} is for all or for none."))
    return options


def _refuse_misleading_name(name: str, algorithm: str) -> None:
    algorithms = kinds.Choice.of(Algorithm)
    if algorithms.accepts(name) and (named := algorithms.normalise(name)) != algorithm:
        raise Error(
            tr(
                "The name is only a label, and this would run {actual}. Add {wanted} to the setting, or rename it.",
                actual=Option("algorithm", algorithm),
                wanted=Option("algorithm", named),
            )
        )


def _warn_of_columns_let_in(name: str, shared: Any, own: Any) -> None:
    """Warn if a setting's `ignore` looks as if it was meant to add to the shared one. An empty one is deliberate."""
    if own and (let_in := [column for column in shared or () if column not in own]):
        warn(
            tr(
                "In the setting {name}, {option.ignore} replaces the shared list, so it no longer leaves out "
                "{columns}. To leave those out, list them there too.",
                name=quoted(name),
                columns=listed(let_in),
            )
        )


def options_by_setting(shared: Options, settings: Mapping[Any, Any]) -> dict[str, Options]:
    """Check each setting, and lay it over the shared options. In a setting, None restores an option's default."""
    if not settings:
        raise Error(tr("There are no settings to compare. Give some, such as {{'small': {{'max_depth': 3}}}}."))
    by_name = {}
    for name, setting in settings.items():
        if not isinstance(name, str) or not name.strip():
            raise Error(tr("A setting's name must be some text, not {value}.", value=quoted(name)))
        with naming_setting(name):
            by_name[name] = _laid_over(shared, setting)
            _refuse_misleading_name(name, by_name[name].algorithm)
        _warn_of_columns_let_in(name, shared.ignore, by_name[name].ignore)
    return by_name
