"""Bring the gettext catalogues up to date with the source, and compile them.

Run `python tools/update_catalogue.py` after adding or changing a message, or after editing a .po file. A translation
is kept only while its English is unchanged. The output depends on nothing but the messages and their translations.
"""

import sys
from io import BytesIO
from pathlib import Path
from unittest import mock

import typer.main
from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from penjing.cli import app, help_page
from penjing.options.meanings import MEANINGS
from penjing.readers.built_in import BUILT_IN

PACKAGE = Path(__file__).parents[1] / "src" / "penjing"
# The arguments of each function in messages.py that hold a template or, with "c", its context.
KEYWORDS = {"tr": (1,), "trn": (1, 2), "trc": ((1, "c"), 2)}
# The files that hold messages, each with Babel's extractor for it and that extractor's options.
EXTRACTORS = {
    "*.py": ("python", {}),
    "*.js": ("javascript", {"jsx": False, "parse_template_string": True}),
    "*.html": ("jinja2.ext:babel_extract", {"silent": "false"}),
}

MessageKey = tuple[str | None, str | tuple[str, ...]]


class UndatedCatalog(Catalog):
    """A catalogue whose header leaves out dates, tool versions and unfilled addresses."""

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        """The headers that gettext needs."""
        needed = ("Language", "Plural-Forms", "MIME-Version", "Content-Type", "Content-Transfer-Encoding")
        return [("Project-Id-Version", "penjing"), *(pair for pair in super().mime_headers if pair[0] in needed)]


def declared_texts() -> set[str]:
    """The text that is defined before the language is known, and shown through `translated`."""
    texts = {meaning for choices in MEANINGS.values() for meaning in choices.values()}
    texts |= {table.about for table in BUILT_IN.values()}
    program = typer.main.get_command(app)
    # The help is written with a translator that notes what it is asked for.
    with mock.patch.object(help_page, "translated", lambda text: texts.add(text) or text):
        help_page.program_page(program)
        for command in program.commands.values():
            help_page.command_page(command)
    return texts


def source_messages() -> list[MessageKey]:
    """The context and template of each message in the package, in the order of their text."""
    found = {
        (context, template)
        for pattern, (extractor, options) in EXTRACTORS.items()
        for path in PACKAGE.rglob(pattern)
        for _, template, _, context in extract_from_file(extractor, path, KEYWORDS, options=options)
    }
    found |= {(None, text) for text in declared_texts()}
    return sorted(found, key=lambda key: ((key[1],) if isinstance(key[1], str) else key[1], key[0] or ""))


def updated(old: Catalog, messages: list[MessageKey]) -> Catalog:
    """A catalogue of exactly these messages, with the translations that an older one has for them."""
    translations = {(message.context, message.id): message for message in old if message.id}
    new = UndatedCatalog(locale=old.locale, header_comment=old.header_comment, fuzzy=False)
    for context, template in messages:
        entry = new.add(template, context=context)
        # Babel takes some percent signs for printf placeholders, and flags them.
        entry.flags.clear()
        if known := translations.get((context, template)):
            entry.string, entry.user_comments = known.string, known.user_comments
    return new


def po_bytes(catalogue: Catalog) -> bytes:
    """The catalogue as a .po file."""
    file = BytesIO()
    write_po(file, catalogue, width=120, no_location=True)
    return file.getvalue().rstrip() + b"\n"


def mo_bytes(catalogue: Catalog) -> bytes:
    """The catalogue's translated messages as a .mo file."""
    translated = UndatedCatalog(locale=catalogue.locale, fuzzy=False)
    for message in catalogue:
        if message.id and any(message.string or ()):
            translated.add(message.id, message.string, context=message.context)
    file = BytesIO()
    write_mo(file, translated)
    return file.getvalue()


def main() -> None:
    """Update and compile each language's catalogue, and say which translations were dropped."""
    messages = source_messages()
    for path in sorted(PACKAGE.glob("locale/*/LC_MESSAGES/penjing.po")):
        old = read_po(BytesIO(path.read_bytes()))
        new = updated(old, messages)
        path.write_bytes(po_bytes(new))
        path.with_suffix(".mo").write_bytes(mo_bytes(new))
        for message in old:
            if message.id and any(message.string or ()) and (message.context, message.id) not in messages:
                sys.stdout.write(f"{old.locale}: dropped the translation of {message.id!r}\n")


if __name__ == "__main__":
    main()
