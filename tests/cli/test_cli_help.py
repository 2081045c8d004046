"""`--help`. The manual's tests run its examples, which are in docs/reference/commands.md."""

import re
from typing import get_args

import pytest
import typer.main
from helpers import run
from rich.cells import cell_len

import penjing.cli
from penjing.messages import language, translated
from penjing.options import choices

COMMANDS = typer.main.get_command(penjing.cli.app).commands


def words(text):
    return " ".join(text.split())


def test_the_list_of_commands_has_each_summary_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    shown = words(run("--help").stdout)
    for name, command in COMMANDS.items():
        assert f"{name} {command.help.splitlines()[0]}" in shown


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_every_flag_and_an_example_and_fits_the_terminal(name, lang, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = run(name, "--help", "--lang", lang).stdout
    flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts if flag.startswith("--")}
    assert flags <= set(re.findall(r"--[\w-]+", shown))
    assert f"\n    penjing {name}" in shown
    assert max(cell_len(line) for line in shown.splitlines() if not line.startswith("    penjing")) < 80
    assert shown.startswith({"en": "Usage", "zh": "用法"}[lang])
    assert not re.search(r"^ *[，。；：、）]", shown, re.MULTILINE)


def test_the_options_of_fit_are_in_groups():
    groups = dict(re.findall(r"^(\w+):\n((?: .*\n)+)", run("fit", "--help").stdout, re.MULTILINE))
    expected = {"Algorithm": "--criterion", "Stopping": "--max-depth", "Pruning": "--cp", "Reading": "--encoding"}
    assert all(f"  {flag} " in groups[group] for group, flag in expected.items())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_choice_is_explained(name):
    shown = run(name, "--help").stdout
    # A format's name says all that there is to say.
    assert re.findall(r"(?<!--format) [a-z\d_.,]+(?:\|[a-z\d_.,]+)+", shown) == []
    if name == "fit":
        for kind in (choices.Algorithm, choices.Criterion, choices.PruningMethod, choices.Scoring, choices.CvRule):
            assert all(re.search(rf"^ +{choice}  +[A-Z]", shown, re.MULTILINE) for choice in get_args(kind))


@pytest.mark.parametrize("name", ["cross-validate", "compare"])
def test_the_folds_of_cross_validation_are_not_described_as_those_of_pruning(name):
    assert "--cv N The number of folds to score on: by default 10." in words(run(name, "--help").stdout)


def test_wrapping_the_help_loses_no_character(monkeypatch):
    def characters(columns):
        monkeypatch.setenv("COLUMNS", columns)
        return "".join(run("export", "--help", "--lang", "zh").stdout.split())

    with language("zh"):
        helps = [translated(parameter.help) for parameter in COMMANDS["export"].params]
    narrow = characters("60")
    assert narrow == characters("110")
    assert all("".join(text.split()) in narrow for text in helps)


def test_help_is_shown_whatever_is_wrong_with_the_other_arguments():
    done = run("show", "--max-depth", "x", "--help", "--lang", "zh")
    assert (done.returncode, done.stdout.split()[0]) == (0, "用法：penjing")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "fit cats --max-dept 2",
            "There is no option '--max-dept'. Did you mean '--max-depth'? See `penjing fit --help`.",
        ),
        ("fit", "DATA is required. See `penjing fit --help`."),
        ("export m.json", "--output is required. See `penjing export --help`."),
        ("fitt cats", "There is no command 'fitt'. Did you mean 'fit'? See `penjing --help`."),
    ],
)
def test_a_mistake_in_the_arguments_is_named_in_either_language(arguments, message):
    english, chinese = (run("--lang", lang, *arguments.split()) for lang in ("en", "zh"))
    assert (english.returncode, english.stderr.splitlines()[1:]) == (2, [f"Error: {message}"])
    assert chinese.returncode == 2 and "错误" in chinese.stderr and "See" not in chinese.stderr
