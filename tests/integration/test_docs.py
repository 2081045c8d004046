import doctest
import importlib
import re
import shlex

import pytest
from helpers import ROOT, blocks, run

from penjing.options import Options, definitions

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@having("python")
def test_the_code_in_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})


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


def test_the_options_page_has_each_options_own_words():
    page = (ROOT / "docs" / "reference" / "options.md").read_text(encoding="utf-8")
    assert [
        name for name, option in definitions(Options).items() if f"`{name}`" not in page or option.help not in page
    ] == []


@pytest.mark.parametrize("module", ["penjing", "penjing.formulas", "penjing.api.fit"])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted
    assert not failed
