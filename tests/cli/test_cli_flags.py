"""Messages name options as flags on the command line, from their data alone."""

import re
from pathlib import Path

import pytest
import typer
from helpers import run

import penjing
from penjing.cli import app
from penjing.cli.flags import flag, in_flags
from penjing.messages import Option, tr


@pytest.mark.parametrize(
    ("option", "spelled"),
    [
        (Option("max_depth"), "--max-depth"),
        (Option("effort", 0), "--effort 0"),
        (Option("engine", "duckdb"), "--engine duckdb"),
        (Option("decimal", ","), "--decimal ','"),
        (Option("ignore_case", True), "--ignore-case"),
        (Option("ignore_case", False), "--no-ignore-case"),
        (Option("groups"), "--group"),
        (Option("row"), "--set"),
    ],
)
def test_an_option_is_spelled_as_it_is_typed(option, spelled):
    assert in_flags(tr("Set {name}.", name=option)) == f"Set {spelled}."


@pytest.mark.parametrize("text", ["max_depth", "`ignore`", "engine=duckdb", "{option.cv}", "it's max_depth"])
def test_a_users_text_that_looks_like_an_option_is_left_alone(text, tmp_path):
    assert run("fit", text, "-t", "y", cwd=tmp_path).stderr.startswith(f"Error: Cannot read {text}: ")
    assert run("fit", "cats", "--max-depth", text).stderr == (
        f"Error: --max-depth must be a whole number of 0 or more, not {text!r}.\n"
    )


def test_a_warning_names_flags_too():
    table = "max_depth,y\n" + "".join(f"{k},{'ab'[k % 2]}\n" for k in range(40))
    warning = run("fit", "-", "-t", "y", "--algorithm", "cart", "--no-score", stdin=table.encode()).stderr
    assert warning.startswith("Warning: Column 'max_depth' looks like a row number")
    assert "Leave it out with --ignore, or name it in --features" in warning


def test_every_option_that_a_message_names_has_a_flag():
    commands = typer.main.get_command(app).commands.values()
    flags = {name for command in commands for parameter in command.params for name in parameter.opts}
    sources = "".join(path.read_text(encoding="utf-8") for path in Path(penjing.__file__).parent.rglob("*.py"))
    # An f-string's `{option.name}` reads a variable, and is not a message.
    named = set(re.findall(r"\{option\.(\w+)", re.sub(r'\bf"[^"\n]*"', "", sources)))
    assert "max_depth" in named
    assert {name for name in named if flag(name) not in flags} == {"columns"}  # Only Python has `plot.boundary`.
