"""What the page calls each option, in its forms and in messages."""

from penjing.messages import Option, as_argument, tr
from penjing.options import ReadingOptions, definitions


def _labels() -> dict[str, str]:
    """The text of the field or the choice that sets each option that the page has."""
    plain = (*definitions(ReadingOptions), "algorithm", "event", "target")
    return {name: name.replace("_", " ").capitalize() for name in plain} | {
        "categorical": tr("Category"),
        "decimal": tr("Decimal mark"),
        "ignore": tr("Leave out"),
        "levels": tr("Order"),
        "max_depth": tr("Maximum depth"),
        "max_leaf_nodes": tr("Maximum leaves"),
        "min_samples_leaf": tr("Minimum rows in a leaf"),
        "numeric": tr("Number"),
        "ordered": tr("Ordered category"),
        "task": tr("Kind of target"),
        "threshold": tr("Cut"),
        "cutoff": tr("Cut-off"),
        "validation": tr("Hold-out"),
    }


def option_label(name: str) -> str:
    """What the page calls one of its options."""
    return _labels()[name]


def as_label(option: Option) -> str:
    """Spell an option that a message names as the page shows it, or else say that only Python has it."""
    if (label := _labels().get(option.name)) is None:
        return tr("{name} (in Python)", name=as_argument(option))
    return f"“{label}”" if option.value is None else f"“{label}: {option.value}”"
