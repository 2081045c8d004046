"""What the history calls a step, in every language.

A journal may be offered and restored in another language than it was written in. An offer shows the last step without
reading the table, and a split cannot be put into words without its tree. So a step is worded in them all at once.
"""

from collections.abc import Callable

from penjing.messages import current_language, language
from penjing.options.language import LANGUAGES

# The text by language. Older journals have one text for all.
StepText = dict[str, str] | str


def in_every_language(write: Callable[[], str]) -> StepText:
    """What a function writes in each language."""
    texts = {}
    for lang in LANGUAGES.choices:
        with language(lang):
            texts[lang] = str(write())
    return texts


def in_current_language(texts: StepText) -> str:
    """The text to show. It is English if the step was taken before penjing had this language."""
    return texts if isinstance(texts, str) else texts.get(current_language(), texts["en"])
