import doctest
import importlib
import re
import shlex
import tomllib

import pytest
import write_references
from helpers import ROOT, blocks, run
from public_surface import listed_facts
from write_pictures import code_of, pictures_of

import penjing

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "README.zh.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


# Without a Chinese font, a chart warns.
@pytest.mark.filterwarnings("ignore:.*font")
@having("python")
def test_the_code_in_a_page_runs_and_draws_the_pictures_that_it_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code_of(page), {})
    for picture in pictures_of(page):
        drawn = (tmp_path / picture.name).read_bytes()
        # A chart depends on the machine's fonts, and a tree's SVG on nothing.
        if picture.suffix == ".svg":
            assert drawn == picture.read_bytes(), f"{picture.name} is out of date. Run `make pages`."


@having("console")
def test_the_commands_in_a_page_run_and_print_what_it_shows(page, tmp_path):
    for command, shown in re.findall(
        r"^\$ penjing (.*)\n((?:[^$].*\n|\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    ):
        result = run(*shlex.split(command), cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        assert result.stdout == shown or not shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", ["tutorial.md", "tutorial.zh.md"])
def test_the_tutorials_table_of_prunings_is_what_its_code_prints(name, capsys):
    page = DOCS / "start" / name
    exec(next(code for code in blocks(page, "python") if "penjing.compare" in code), {"penjing": penjing})
    printed = capsys.readouterr().out
    rows = re.findall(r"^\| (.+?) \| (0\.\d{4} .*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    assert len(rows) == 3
    for setting, figures in rows:
        assert set(figures.split()) - {"|"} <= set(re.search(f"^{setting}  .*", printed, re.MULTILINE)[0].split())


def test_every_picture_is_shown_and_every_page_is_in_the_sites_menu():
    shown = {name for page in PAGES for name in re.findall(r"images/([^)]+)\)", page.read_text(encoding="utf-8"))}
    assert shown == {path.name for path in (DOCS / "images").iterdir()}
    menu = tomllib.loads((ROOT / "zensical.toml").read_text(encoding="utf-8"))["project"]["nav"]
    listed = [DOCS / name for section in menu for names in section.values() for name in names]
    assert sorted(listed) == sorted(DOCS.rglob("*.md"))


def test_the_generated_references_are_current():
    stale = [path.name for path, text in write_references.pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run `make pages`."


def test_the_references_have_every_released_name_and_flag():
    api, *others = (path.read_text(encoding="utf-8") for path in write_references.pages())
    facts = "\n".join(listed_facts())
    names = re.findall(r"^penjing\.(?:\w+\.)?(\w+): exported|^penjing\.DecisionTree\.(\w+): ", facts, re.MULTILINE)
    flags = re.findall(r"^penjing [\w-]+ (--[\w-]+):", facts, re.MULTILINE)
    assert names and flags
    assert {"".join(name) for name in names} - set(re.findall(r"\w+", api)) == set()
    assert set(flags) - set(re.findall(r"--[\w-]+", "".join(others))) == set()


@pytest.mark.parametrize("module", ["penjing", "penjing.formulas", "penjing.api.fit"])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted
    assert not failed
