"""The tables and the choices that a tree will start from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from penjing.errors import Error
from penjing.messages import tr
from penjing.options.choices import TaskName
from penjing.workbench.inputs import Model, Table

# Each is the option of `fit` that gives a column that type, or that leaves it out.
ColumnType = Literal["numeric", "categorical", "ordered", "ignore"]
DEFAULT_SHARE = 0.3


@dataclass(frozen=True)
class Choices:
    """What the user chose, as plain values. Columns are given by name, and None leaves a choice to penjing.

    `orders` has the levels of any ordered category whose order is not the sorted one.
    """

    reading: dict[str, Any] = field(default_factory=dict)
    types: dict[str, ColumnType] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)
    target: str | None = None
    task: TaskName | None = None
    event: str | None = None
    share: float | None = None


@dataclass(frozen=True)
class Draft:
    """A table, a hold-out table, a tree to start from, and the choices. Any of the first three may be absent."""

    table: Table | None = None
    holdout: Table | None = None
    model: Model | None = None
    choices: Choices = field(default_factory=Choices)

    def choosing(self, **choices: Any) -> "Draft":
        """The same draft with some other choices."""
        return replace(self, choices=replace(self.choices, **choices))

    @property
    def main_table(self) -> Table:
        """The table, which there must be."""
        if self.table is None:
            raise Error(tr("Choose a table first."))
        return self.table

    @property
    def target(self) -> Any:
        """The target as `fit` takes it: a column's name, or its values. It is None until there is one."""
        if self.choices.target is None and self.table is not None:
            return self.table.source.target
        return self.choices.target

    @property
    def target_name(self) -> str | None:
        """The name of the target's column, as far as it is known."""
        return self.choices.target or (None if self.model is None else self.model.tree.target)

    @property
    def has_target(self) -> bool:
        """Whether there is a table, and something to predict."""
        return self.table is not None and (self.target is not None or self.model is not None)

    def fit_options(self) -> dict[str, Any]:
        """The choices as options of `fit`."""
        choices = self.choices
        by_type: dict[str, list[str]] = {}
        for name, column_type in choices.types.items():
            if name != choices.target:
                by_type.setdefault(column_type, []).append(name)
        levels = {name: order for name, order in choices.orders.items() if name in by_type.get("ordered", ())}
        named = {"levels": levels or None, "task": choices.task, "event": choices.event}
        return choices.reading | by_type | {name: value for name, value in named.items() if value is not None}


def holdout_reading(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The options to read a hold-out table by. It is laid out as the main table is, but may be on any sheet."""
    return {name: value for name, value in reading.items() if name != "sheet"}
