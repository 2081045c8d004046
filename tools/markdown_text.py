"""Write docstrings and help texts as Markdown."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

_SECTION = re.compile(r"^(\w+)\n-+\n", re.MULTILINE)


def escaped(text: str) -> str:
    """Some sentences on one line. Only what is in backticks stays markup, and a flag is put in backticks."""
    pieces = re.split(r"(`[^`]*`|(?<![\w-])--[a-z][a-z-]*)", " ".join(text.split()))
    pieces[::2] = [re.sub(r"[*\[\]]", r"\\\g<0>", piece).replace("<", "&lt;") for piece in pieces[::2]]
    pieces[1::2] = [f"`{piece.strip('`')}`" for piece in pieces[1::2]]
    return "".join(pieces)


def code_cell(text: str) -> str:
    """Code in a table's cell. GitHub and Python-Markdown disagree on how to escape a bar in backticks."""
    return " or ".join(f"`{part}`" for part in text.split("|"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose cells are already Markdown."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def fenced(language: str, code: str) -> str:
    """A block of code."""
    return f"```{language}\n{code}\n```"


def _paragraphs(text: str) -> Iterator[str]:
    for paragraph in filter(None, text.strip().split("\n\n")):
        yield fenced("pycon", paragraph) if paragraph.startswith(">>>") else wrapped(escaped(paragraph))


def wrapped(text: str) -> str:
    """A paragraph in lines of the manual's width."""
    return textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False)


def docstring_blocks(docstring: str) -> Iterator[str]:
    """A docstring in NumPy's style. Its list of options is left out, because they have a page of their own."""
    opening, *sections = _SECTION.split(docstring)
    yield from _paragraphs(opening)
    for heading, text in zip(sections[::2], sections[1::2], strict=True):
        if heading == "Examples":
            yield from _paragraphs(text)
        elif heading != "Options":
            entries = re.findall(r"^(\S.*)\n((?: .*\n?)+)", text, re.MULTILINE)
            rows = [[", ".join(f"`{name}`" for name in names.split(", ")), escaped(about)] for names, about in entries]
            yield table([heading, ""], rows)
