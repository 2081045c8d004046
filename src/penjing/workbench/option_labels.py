"""What the page calls each option, in its forms and in messages."""

from penjing.messages import Option, tr


def option_label(name: str) -> str:
    """The text of the field or the choice that sets an option."""
    labels = {
        "categorical": tr("Category"),
        "decimal": tr("Decimal mark"),
        "ignore": tr("Leave out"),
        "max_depth": tr("Maximum depth"),
        "max_leaf_nodes": tr("Maximum leaves"),
        "min_samples_leaf": tr("Minimum rows in a leaf"),
        "numeric": tr("Number"),
        "ordered": tr("Ordered category"),
        "task": tr("Kind of target"),
        "threshold": tr("Cut"),
        "validation": tr("Hold-out"),
    }
    return labels.get(name) or name.replace("_", " ").capitalize()


def as_label(option: Option) -> str:
    """Spell an option that a message names as the page shows it."""
    label = option_label(option.name)
    return f"“{label}”" if option.value is None else f"“{label}: {option.value}”"
