"""Describe the public surface as lines of text, one fact per line: names, parameters, flags and JSON keys.

`tests/data/released/surface.txt` lists every fact that has ever been public. After you add a public name, run
`make surface`, which runs this file to add the new facts to that list. It never removes one.

Results are described by the call that returns them and not by their class, so a class that is not exported may be
renamed.
"""

import inspect
import json
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import typer.main
from command_line import run

import penjing
import penjing.cli
import penjing.estimators

LIST = Path(__file__).parents[1] / "data" / "released" / "surface.txt"

# Callers may rely on these bases. What they define is Python's surface, so it is not listed.
BUILT_IN_BASES = (list, dict, ValueError, UserWarning)

SIZES = [None if row % 13 == 5 else row + 0.5 for row in range(40)]
FEATURES = {
    "size": SIZES,
    "mass": [row + row * 7 % 5 + 0.25 for row in range(40)],
    "colour": [["red", "green", "blue"][row % 3] for row in range(40)],
}
TARGETS = {
    "classification": ["yes" if row >= 28 or (row >= 10 and row % 3 == 0) else "no" for row in range(40)],
    "regression": [10.0 * (row >= 20) + 4 * (row % 3 == 0) + row / 100 for row in range(40)],
}
# Keys that come from the table are written as `*`.
KEYS_FROM_DATA = {*FEATURES, *FEATURES["colour"], "yes", "no"}
ROW = {"size": 30.5, "mass": 31.25, "colour": "red"}
# Between them, these fits give every optional key: surrogates, gain ratios, smoothed leaves and each kind of pruning.
FITS = {
    "auto": "--algorithm auto --no-score",
    "surrogates": "--algorithm rpart --min-samples-split 4 --prune cv --cv 2",
    "validated": "--algorithm cart --prune post --validation 0.25",
    "pre-pruned": "--algorithm cart --prune pre --validation 0.25",
    "gain-ratio": "--algorithm j48",
}
# The commands to run on each of those trees, then those to run once per task.
TREE_COMMANDS = [
    "show m.json",
    "show m.json --path",
    "rivals m.json",
    "explain m.json t.csv --row 6",
]
OTHER_COMMANDS = [
    "predict m.json t.csv",
    "evaluate m.json t.csv",
    "cross-validate t.csv --target y --cv 2 --algorithm cart",
    "compare t.csv --target y --cv 2 --algorithms cart",
    "compare t.csv --target y --cv 2 --algorithm cart --setting cart --setting small:--max-depth=1",
    "rules m.json",
    "rules m.json t.csv",
    "rivals m.json t.csv",
    "importances m.json",
    "importances m.json t.csv",
    "prune m.json --max-leaf-nodes 2",
    "edit m.json t.csv --split 0 --column mass",
    "export m.json -o m.svg",
    "datasets",
    "datasets cats",
    "segments m.json",
    "segments m.json t.csv",
    "drift m.json t.csv",
    "stability t.csv --target y --algorithm cart --n-repeats 2",
    "predict m.json t.csv --leaf",
    "edit m.json --label 0=Refer -o labelled.json",
    "predict labelled.json t.csv",
    "fit t.csv --target y --algorithm cart --no-score --test t.csv",
]


def parameter_facts(name, function):
    parameters = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue  # `keyword_facts` finds what these accept.
        kind = parameter.kind.description
        if parameter.kind != parameter.KEYWORD_ONLY:
            kind += f", position {position}"
        default = "required" if parameter.default is parameter.empty else f"default {parameter.default!r}"
        yield f"{name}({parameter.name}): {kind}, {default}"


def keyword_facts(name, method, candidates):
    """Which options a method accepts. A signature with `**options` does not say, so each candidate is tried."""
    for option, parameter in inspect.signature(penjing.fit).parameters.items():
        if parameter.kind != parameter.KEYWORD_ONLY or option not in candidates:
            continue
        try:
            method(**{option: parameter.default})
        except (penjing.Error, TypeError):
            continue
        yield f"{name}({option}): accepted as a keyword"


def base_facts(name, cls):
    return [f"{name}: is a {base.__name__}" for base in BUILT_IN_BASES if issubclass(cls, base)]


def module_facts(module, names):
    for attribute in names:
        name, value = f"{module.__name__}.{attribute}", getattr(module, attribute)
        yield f"{name}: exported"
        if inspect.ismodule(value):
            yield from module_facts(value, value.__all__)
        elif inspect.isclass(value):
            yield from base_facts(name, value)
        elif callable(value):
            yield from parameter_facts(name, value)


def object_facts(name, value):
    """An object's public attributes and methods, without those that it inherits from another library."""
    yield from base_facts(name, type(value))
    foreign_bases = [cls for cls in type(value).__mro__ if not cls.__module__.startswith("penjing")]
    for attribute in dir(value):
        # scikit-learn makes `set_fit_request` and its like for each estimator.
        inherited = any(hasattr(cls, attribute) for cls in foreign_bases) or attribute.endswith("_request")
        if attribute.startswith("_") or inherited:
            continue
        if inspect.isroutine(inspect.getattr_static(value, attribute)):
            yield f"{name}.{attribute}: method"
            yield from parameter_facts(f"{name}.{attribute}", getattr(value, attribute))
        else:
            yield f"{name}.{attribute}: attribute"


def key_facts(name, document):
    """The path of every key in some JSON, such as `nodes[].split.column`."""
    pending = [("", document)]
    for path, value in pending:
        if isinstance(value, list):
            pending += [(f"{path}[]", item) for item in value]
        elif isinstance(value, dict):
            for key, item in value.items():
                inner = f"{path}.{'*' if key in KEYS_FROM_DATA else key}"
                pending.append((inner, item))
                yield f"{name}: key {inner}"


def results_of(table):
    """An example of every kind of result and record, by the expression that gives it."""
    tree = penjing.fit(table, "y", algorithm="cart", max_depth=2)
    evaluation, explanation = tree.evaluate(table), tree.explain(ROW)
    segments, drift = tree.segments(table), tree.drift(table)
    stability = penjing.stability(table, "y", algorithm="cart", n_repeats=2)
    comparison = penjing.compare(table, "y", {"cart": {}, "small": {"max_depth": 1}}, algorithm="cart", cv=2)
    cutoffs = (
        {"tree.segments().cutoffs": segments.cutoffs, "tree.segments().cutoffs[]": segments.cutoffs[0]}
        if tree.classes
        else {}
    )
    return cutoffs | {
        "tree.segments()": segments,
        "tree.segments()[]": segments[0],
        "tree.drift()": drift,
        "tree.drift()[]": drift[0],
        "tree.drift().columns[]": drift.columns[0],
        "penjing.stability()": stability,
        "penjing.stability()[]": stability[0],
        "tree.evaluate()": evaluation,
        "tree.evaluate().baseline": evaluation.baseline,
        "tree.explain()": explanation,
        "tree.explain().path[]": explanation.path[0],
        "tree.explain().change": explanation.change,
        "tree.rules()": tree.rules(),
        "tree.rules()[]": tree.rules()[0],
        "tree.rivals()": tree.rivals(0),
        "tree.rivals()[]": tree.rivals(0)[0],
        "tree.importances()": tree.importances(table),
        "tree.pruning_path()": tree.pruning_path(),
        "tree.pruning_path()[]": tree.pruning_path()[0],
        "penjing.steps()": penjing.steps(table, "y", max_depth=2, thresholds=True),
        "penjing.cross_validate()": penjing.cross_validate(table, "y", algorithm="cart", cv=2),
        "penjing.compare()": comparison,
        "penjing.compare().tests[]": comparison.tests["small"],
    }


def tree_facts():
    table = FEATURES | {"y": TARGETS["classification"]}
    tree = penjing.fit(table, "y", algorithm="cart", max_depth=1)
    yield from object_facts("penjing.DecisionTree", tree)
    yield from object_facts("penjing.Node", tree.root)
    arguments = dict.fromkeys(
        ["predict", "predict_proba", "apply", "evaluate", "predict_label", "segments", "drift"], (table,)
    )
    arguments |= dict.fromkeys(["rules", "importances", "to_html"], ())
    arguments |= {
        "explain": (ROW,),
        "rivals": (0,),
        "select": (0, table),
        "split": (0, table, "mass"),
        "regrow": (0, table),
    }
    commands = typer.main.get_command(penjing.cli.app).commands
    for method, given in arguments.items():
        # `regrow` passes over any option that is None, so only those that its command has a flag for are tried.
        candidates = {parameter.name for parameter in commands["edit" if method == "regrow" else "fit"].params}
        yield from keyword_facts(f"penjing.DecisionTree.{method}", partial(getattr(tree, method), *given), candidates)


def estimator_facts():
    import pandas as pd

    for estimator, task in (("TreeClassifier", "classification"), ("TreeRegressor", "regression")):
        cls = getattr(penjing, estimator)
        yield f"penjing.{estimator}: exported"
        yield from module_facts(penjing.estimators, [estimator])
        yield from parameter_facts(f"penjing.{estimator}", cls)
        yield from object_facts(
            f"penjing.{estimator}", cls(algorithm="cart").fit(pd.DataFrame(FEATURES), TARGETS[task])
        )


def flag_facts(name, command):
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for position, argument in enumerate(arguments):
        yield f"{name}: argument {position}, {'required' if argument.required else 'optional'}"
    for option in (parameter for parameter in command.params if parameter.param_type_name == "option"):
        details = ["switch" if option.is_flag else "repeatable value" if option.multiple else "value"]
        if option.multiple:
            # A flag that may be repeated still takes a single value, so becoming one is no break.
            yield from (f"{name} {flag}: value" for flag in option.opts)
        if option.required:
            details.append("required")
        elif option.default is not None and option.default is not False:
            details.append(f"default {option.default!r}")
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{name} {flag}: {', '.join(details)}"


def command_facts():
    program = typer.main.get_command(penjing.cli.app)
    yield from flag_facts("penjing", program)
    for name, command in program.commands.items():
        yield f"penjing {name}: command"
        yield from flag_facts(f"penjing {name}", command)


def json_commands(task):
    """Command lines in the order to run them, since each `fit` saves the tree that the next ones read."""
    for fit, flags in FITS.items():
        if (fit, task) == ("gain-ratio", "regression"):
            continue
        yield f"fit t.csv --target y {flags} -o m.json"
        yield from TREE_COMMANDS
        if fit != "auto":
            yield f"steps t.csv --target y {flags} --thresholds"
    yield from OTHER_COMMANDS
    if task == "classification":
        yield "predict m.json t.csv --proba"


def json_facts(task, table):
    rows = [list(table), *zip(*table.values(), strict=True)]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        lines = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
        Path("t.csv").write_text("\n".join(lines), encoding="utf-8")
        for command in json_commands(task):
            done = run(*command.split(), "--json")
            assert done.returncode == 0, f"penjing {command}: {done.stderr}"
            yield from key_facts(f"penjing {command.split()[0]} --json, {task}", json.loads(done.stdout))


def task_facts(task):
    table = FEATURES | {"y": TARGETS[task]}
    for expression, result in results_of(table).items():
        yield from object_facts(f"{task} {expression}", result)
        if hasattr(result, "to_dict"):
            yield from key_facts(f"{task} {expression}.to_dict()", result.to_dict())
    yield from json_facts(task, table)


def current_facts():
    """The public surface of the code that is installed."""
    return {
        *module_facts(penjing, [*penjing.__all__, "__version__"]),
        *object_facts("penjing.datasets.load()", penjing.datasets.load("cats")),
        *(f"penjing.datasets.load(): table {name}" for name in penjing.datasets.names()),
        *tree_facts(),
        *estimator_facts(),
        *command_facts(),
        *(fact for task in TARGETS for fact in task_facts(task)),
    }


def listed_facts():
    return set(LIST.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    listed = listed_facts()
    new = current_facts() - listed
    LIST.write_text("".join(f"{fact}\n" for fact in sorted(listed | new)), encoding="utf-8", newline="\n")
    print(*sorted(new), f"Added {len(new)} facts to {LIST.name}.", sep="\n")
