"""What the `colors` option means for a tree: a colour for each class, or a scale for rates and numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

from penjing.errors import Error
from penjing.messages import tr
from penjing.tables.levels import Matcher, class_position
from penjing.tree.tree import Tree
from penjing.views.picture.colours import WHITE, blend, class_colours

Colors = list[str] | dict[Any, str] | None


def _by_class(tree: Tree, colors: Mapping[Any, str]) -> dict[int, str]:
    tree.task.require_classes(tr("A regression tree has no classes, so {option.colors} is a list from low to high."))
    classes = Matcher(tree.task.classes)
    return {class_position(classes, label, "colors"): colour for label, colour in colors.items()}


def chosen_class_colours(tree: Tree, colors: Colors) -> list[str]:
    """Each class's colour. A list has one for every class, and a mapping has them for any."""
    if isinstance(colors, list):
        if len(colors) != tree.task.n_classes:
            raise Error(
                tr(
                    "The tree has {classes:,} classes, and {option.colors} lists {count:,}. "
                    "Give a colour for each, or name the classes.",
                    classes=tree.task.n_classes,
                    count=len(colors),
                )
            )
        return colors
    chosen = _by_class(tree, colors or {})
    return [chosen.get(position, colour) for position, colour in enumerate(class_colours(tree.row_sums[0]))]


def chosen_scale(tree: Tree, colors: Colors, default: Sequence[str]) -> Sequence[str]:
    """A scale from low to high. One colour is the high end, and a mapping runs from the other class to the event."""
    if isinstance(colors, dict):
        chosen = _by_class(tree, colors)
        assert tree.task.event is not None
        high = chosen.pop(tree.task.event, default[-1])
        colors = [*chosen.values(), high]
    if colors is None:
        return default
    return colors if len(colors) > 1 else [blend(WHITE, colors[0], 0.1), colors[0]]
