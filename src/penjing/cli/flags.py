"""Spell the options that a message names as the command line's flags."""

import re

from penjing.messages import Message, Option

# The Python arguments whose flag has another name.
_RENAMED = {"groups": "--group", "node_id": "--node", "row": "--set"}


def flag(name: str) -> str:
    """The flag for an option or argument, such as --max-depth for `max_depth`."""
    return _RENAMED.get(name) or "--" + name.replace("_", "-")


def negated_flag(name: str) -> str:
    """The flag that turns a boolean option off."""
    return "--no-" + flag(name).removeprefix("--")


def as_flag(option: Option) -> str:
    """Spell an option, with its value if it has one, as it is typed on the command line."""
    if option.value is None or option.value is True:
        return flag(option.name)
    if option.value is False:
        return negated_flag(option.name)
    needs_quotes = isinstance(option.value, str) and not re.fullmatch(r"\w+", option.value)
    return f"{flag(option.name)} {repr(option.value) if needs_quotes else option.value}"


def in_flags(message: str) -> str:
    """A message with its options spelled as flags. Text that is not a `Message` names none, and is left as it is."""
    return message.respelled(as_flag) if isinstance(message, Message) else message
