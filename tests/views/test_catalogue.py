"""The gettext catalogue follows the source. When one of these fails, run `python tools/update_catalogue.py`."""

import ast
import gettext
import re
from string import Formatter
from typing import get_args

import pytest
from babel.messages.pofile import read_po
from helpers import ROOT
from update_catalogue import declared_texts

from penjing.options.choices import Language
from penjing.views.viewer.translations import calls_in

PACKAGE = ROOT / "src" / "penjing"
N_LITERALS = {"tr": 1, "trn": 2, "trc": 2}


def calls_in_python(path):
    for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(call, ast.Call) and (name := getattr(call.func, "id", None)) in N_LITERALS:
            literals = call.args[: N_LITERALS[name]]
            assert all(isinstance(literal, ast.Constant) for literal in literals), f"{path}:{call.lineno}"
            yield name, *(literal.value for literal in literals)


def calls_in_page(path):
    """The calls that a page is given translations for. Any other would stay in English."""
    calls = list(calls_in(text := path.read_text(encoding="utf-8")))
    assert len(calls) == len(re.findall(r"(?<!function )\btr[nc]?\(", text)), f"{path} has a call with no literal"
    return calls


@pytest.fixture(scope="module")
def source():
    """Each message's context and template, with the files that use it. It is found without Babel's extractor."""
    found = {}
    for pattern, calls_of in {"*.py": calls_in_python, "*.js": calls_in_page, "*.html": calls_in_page}.items():
        for path in PACKAGE.rglob(pattern):
            for name, *texts in calls_of(path):
                key = {"tr": (None, texts[0]), "trn": (None, tuple(texts)), "trc": tuple(texts)}[name]
                found.setdefault(key, set()).add(path.relative_to(PACKAGE).parts[0])
    return found


@pytest.fixture(scope="module", params=[lang for lang in get_args(Language) if lang != "en"])
def folder(request):
    return PACKAGE / "locale" / request.param / "LC_MESSAGES"


@pytest.fixture(scope="module")
def messages(folder):
    with open(folder / "penjing.po", "rb") as file:
        return [message for message in read_po(file) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def translated(messages):
    return [message for message in messages if any(forms(message.string))]


def test_the_catalogue_holds_exactly_the_sources_messages(source, messages):
    declared = {(None, text) for text in declared_texts()}
    assert {(message.context, message.id) for message in messages} == set(source) | declared
    assert not any(message.fuzzy for message in messages)


def test_the_compiled_catalogue_has_the_same_translations(folder, messages):
    expected = {}
    for message in translated(messages):
        key = forms(message.id)[0] if message.context is None else f"{message.context}\x04{message.id}"
        if message.pluralizable:
            expected |= {(key, form): text for form, text in enumerate(message.string)}
        else:
            expected[key] = message.string
    with open(folder / "penjing.mo", "rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    assert {key: text for key, text in compiled.items() if key} == expected


def test_each_translation_has_the_placeholders_of_its_english(messages):
    def placeholders(template):
        return {(name, spec, conversion) for _, name, spec, conversion in Formatter().parse(template) if name}

    for message in translated(messages):
        for text in forms(message.string):
            assert placeholders(text) == placeholders(forms(message.id)[-1]), message.id


def test_every_message_has_a_translation(messages):
    assert [message.id for message in messages if not all(forms(message.string))] == []
