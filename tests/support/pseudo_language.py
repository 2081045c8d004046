"""A pseudo-language, in which any Latin letter on a page is one that the catalogue did not supply.

It is English in full-width letters, and it stands in for Chinese, so these tests need no translation.
"""

import re
from contextlib import contextmanager
from functools import cache
from string import ascii_letters
from unittest import mock

import numpy as np
from update_catalogue import UndatedCatalog, mo_bytes, source_messages

from penjing import messages

_FULL_WIDTH = {ord(letter): ord(letter) + 0xFEE0 for letter in ascii_letters}
# All that a person or a screen reader is told, whether or not it is scrolled or folded away.
_TEXTS = """root => [root, ...root.querySelectorAll(":not(script, style, noscript)")].flatMap(element => [
    ...[...element.childNodes].filter(node => node.nodeType === Node.TEXT_NODE).map(node => node.data),
    ...["aria-label", "aria-valuetext", "title", "placeholder"].map(name => element.getAttribute(name) ?? ""),
    ...["::before", "::after"].map(part => getComputedStyle(element, part).content.match(/"(.*)"/)?.[1] ?? ""),
])"""
_messages = cache(source_messages)


def pseudo(template):
    """A message in the pseudo-language. Its placeholders stay as they are."""
    return re.sub(r"(\{[^{}]*\})|[^{]+", lambda found: found[1] or found[0].translate(_FULL_WIDTH), template)


@contextmanager
def pseudo_catalogue(folder, translate=pseudo):
    """Inside the block, 'zh' has this translation of every message."""
    catalogue = UndatedCatalog(locale="zh")
    for context, template in _messages():
        text = translate(template) if isinstance(template, str) else (translate(template[1]),)
        catalogue.add(template, text, context=context)
    (path := folder / "zh" / "LC_MESSAGES").mkdir(parents=True)
    (path / "penjing.mo").write_bytes(mo_bytes(catalogue))
    messages._catalogue.cache_clear()
    try:
        with mock.patch.object(messages, "LOCALE_FOLDER", folder):
            yield
    finally:
        messages._catalogue.cache_clear()


def latin_words(locator):
    """The runs of two or more Latin letters in an element. One letter alone names a branch, or starts an exponent."""
    return set(re.findall("[A-Za-z]{2,}", "\n".join(locator.evaluate(_TEXTS))))


def chinese_table():
    """Loans with no Latin letter in them. Some scores are missing."""
    random = np.random.default_rng(0)
    score, purpose = random.integers(500, 800, 400), random.choice(["买车", "买房", "经商"], 400)
    is_bad = random.random(400) < 0.05 + 0.5 * (score < 600) + 0.3 * (purpose == "经商")
    scores = np.where(random.random(400) < 0.1, np.nan, score)
    return {"评分": scores, "用途": purpose, "结果": np.where(is_bad, "违约", "正常")}
