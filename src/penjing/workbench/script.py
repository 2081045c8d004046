"""Write a work's steps as a Python script that rebuilds its tree. Users' text enters it only through `repr`."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np

from penjing.messages import tr, trc
from penjing.workbench.calls import Call
from penjing.workbench.start import Start
from penjing.workbench.work import Work

LINE_LENGTH = 100


class _Name(str):
    """A variable of the script, which is written without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _statement(function: str, *positional: Any, **named: Any) -> str:
    arguments = [*map(repr, positional), *(f"{name}={value!r}" for name, value in named.items())]
    line = f"    tree = {function}({', '.join(arguments)})"
    if len(line) <= LINE_LENGTH:
        return line
    return "\n".join([f"    tree = {function}(", *(f"        {argument}," for argument in arguments), "    )"])


def _edit(call: Call, about_table: Mapping[str, Any]) -> str:
    method = f"tree.{call.method}"
    if call.takes_table:
        return _statement(method, call.node, _Name("table"), **call.arguments, **about_table)
    if call.method == "collapse":
        return _statement(method, call.node)
    if call.method == "with_labels":
        return _statement(method, {call.node: call.arguments["text"]})
    return _statement(method, **call.arguments)


def _inputs(start: Start) -> dict[str, str]:
    """The parameters of the script's function, each with what the script passes for it."""
    draft = start.draft
    source = draft.main_table.source
    inputs = {"table": repr(source.name) if source.has_name else "table"}
    if not isinstance(draft.target, str | None):
        inputs["target"] = "target"
    if draft.model is not None:
        inputs["tree"] = "tree" if draft.model.name is None else f"penjing.load({draft.model.name!r})"
    return inputs | ({} if start.in_training is None else {"in_training": "in_training"})


def _in_training_lines(start: Start) -> list[str]:
    if start.in_training is None:
        return []
    bits = base64.b64encode(np.packbits(start.in_training).tobytes()).decode()
    comment = tr(
        "One bit for each row of the table, which is 0 if the row was held out. A weight of 0 leaves a row out."
    )
    return [
        f"# {comment}",
        'BITS = """',
        *(bits[first : first + LINE_LENGTH] for first in range(0, len(bits), LINE_LENGTH)),
        '"""',
        f"in_training = np.unpackbits(np.frombuffer(base64.b64decode(BITS), np.uint8), count={len(start.in_training)})",
        "",
    ]


def script_of(work: Work) -> str:
    """The script for the steps that lead to the tree that is shown."""
    start, inputs = work.start, _inputs(work.start)
    draft, has_share = start.draft, start.in_training is not None
    target = _Name("target") if "target" in inputs else draft.target
    weights = {"sample_weight": _Name("in_training")} if has_share else {}
    is_own_target = target is None or ("target" not in inputs and target == start.tree.schema.target.name)
    about_table = ({} if is_own_target else {"target": target}) | weights | start.reading

    body = (
        []
        if draft.model
        else [_statement("penjing.fit", _Name("table"), target, **start.fit_options | start.reading, **weights)]
    )
    body += [_edit(call, about_table) for step in work.done for call in step.calls]
    names_files = draft.main_table.source.has_name or (draft.model is not None and draft.model.name is not None)
    needs = [tr("Run it in the folder of the files that it names.")] if names_files else []
    if given := [name for name, value in inputs.items() if name == value != "in_training"]:
        names = trc("between the names of variables", " and ").join(f"`{name}`" for name in given)
        needs.append(tr("First define {names}, as given to `penjing.workbench`.", names=names))
    return "\n".join(
        [
            '"""' + tr("Rebuild a tree that was made in the penjing workbench."),
            "",
            *needs,
            '"""',
            "",
            *["import base64", "", "import numpy as np", ""] * has_share,
            "import penjing",
            "",
            "",
            f"def build({', '.join(inputs)}):",
            *body,
            "    return tree",
            "",
            "",
            *_in_training_lines(start),
            f"tree = build({', '.join(inputs.values())})",
            "print(tree)",
            "",
        ]
    )
