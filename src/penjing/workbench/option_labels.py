"""What the page calls each option, in its forms and in messages."""

from penjing.messages import Option, as_argument, tr


def _labels() -> dict[str, str]:
    """The text of the field or the choice that sets each option that the page has."""
    return {
        "algorithm": tr("Algorithm"),
        "categorical": tr("Category"),
        "date_order": tr("Date order"),
        "decimal": tr("Decimal mark"),
        "encoding": tr("Encoding"),
        "event": tr("Event"),
        "header_row": tr("Header row"),
        "ignore": tr("Leave out"),
        "ignore_case": tr("Ignore case"),
        "levels": tr("Order"),
        "max_depth": tr("Maximum depth"),
        "max_leaf_nodes": tr("Maximum leaves"),
        "min_samples_leaf": tr("Minimum rows in a leaf"),
        "missing_values": tr("Missing values"),
        "numeric": tr("Number"),
        "ordered": tr("Ordered category"),
        "separator": tr("Separator"),
        "sheet": tr("Sheet"),
        "skip_footer": tr("Skip footer"),
        "skip_rows": tr("Skip rows"),
        "target": tr("Target"),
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
    text = label if option.value is None else tr("{name}: {value}", name=label, value=option.value)
    return f"“{text}”"
