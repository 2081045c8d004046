"""Record the trees that Weka and rpart grow on the tables in tests/data/reference. Its README says how to run this."""

import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path

import arff
from synthetic import TABLES, write_table

import penjing

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
FOLDER = ROOT / "tests" / "data" / "reference"
WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
WEKA_LEARNERS = {"j48": "J48 -C 0.25 -M 2", "j48-unpruned": "J48 -U -M 2", "id3": "Id3"}
RPART_CONTROLS = {"rpart": {}, "rpart-cp0": {"cp": 0}, "rpart-full": {"cp": 0, "minsplit": 2, "minbucket": 1}}
MAX_ROWS_FOR_FULL_TREE = 99


def read_rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def is_number(cell):
    try:
        float(cell)
    except ValueError:
        return False
    return True


def describe(file, target, source, *, ignore=(), levels=None, classes=None):
    """A table's entry in datasets.json. Levels and classes are sorted, unless their order is given."""
    rows = read_rows(FOLDER / file)
    features = [name for name in rows[0] if name != target and name not in ignore]
    orders = (levels or {}) | {target: classes}
    categorical = {}
    for name in [*features, target]:
        cells = {row[name] for row in rows} - {""}
        if not all(map(is_number, cells)):
            categorical[name] = list(orders.get(name) or sorted(cells))
    classes = categorical.pop(target, None)
    return {
        "file": file,
        "task": "regression" if classes is None else "classification",
        "target": target,
        "classes": classes,
        "rows": len(rows),
        "features": features,
        "categorical": categorical,
        "missing_cells": sum(not row[name] for row in rows for name in features),
        "source": source,
    }


def all_tables():
    entries = {}
    for name in penjing.datasets.names():
        table = penjing.datasets.load(name)
        file = Path(os.path.relpath(ROOT / "src" / "penjing" / "datasets" / f"{name}.csv", FOLDER)).as_posix()
        declared = {"ignore": table.ignore, "levels": dict(table.levels), "classes": table.classes}
        entries[name] = describe(file, table.target, table.credit, **declared)
    for name, design in TABLES.items():
        file = f"data/{name}.csv"
        # NumPy's random streams may change between versions, so a table is drawn only once.
        if not (FOLDER / file).exists():
            write_table(design, FOLDER / file)
        entries[name] = describe(file, "y", f"Synthetic, seed {design.seed}")
    return entries


def write_arff(entry, rows, path):
    """Columns and levels are written as their positions, so that Weka sees only ASCII."""
    orders = entry["categorical"] | {entry["target"]: entry["classes"]}
    names = [*entry["features"], entry["target"]]

    def kind(name):
        return [str(code) for code in range(len(orders[name]))] if name in orders else "NUMERIC"

    def cell(name, text):
        if not text:
            return None
        return str(orders[name].index(text)) if name in orders else text

    attributes = [(f"x{position}", kind(name)) for position, name in enumerate(names)]
    data = [[cell(name, row[name]) for name in names] for row in rows]
    path.write_text(arff.dumps({"relation": "table", "attributes": attributes, "data": data}), encoding="ascii")


def with_predictions(entry):
    """Predictions take space. With no missing values they follow from the tree, so larger such tables go without."""
    return entry["missing_cells"] > 0 or entry["rows"] < 200


def rounded(number):
    number = round(float(number), 9)
    return int(number) if number.is_integer() else number


def weka_tree(root, entry):
    """The tree that WekaTrees.java printed, with names in place of positions; and its leaves."""
    tree, leaves = {}, []
    pending = [(root, tree)]
    for printed, node in pending:
        counts = printed["counts"]
        node["class"] = None if printed["class"] is None else entry["classes"][printed["class"]]
        node["weight"], node["errors"] = rounded(sum(counts)), rounded(sum(counts) - max(counts))
        node["counts"] = [rounded(count) for count in counts]
        if "children" not in printed:
            leaves.append(node)
            continue
        node["attribute"] = entry["features"][printed["column"]]
        if "threshold" in printed:
            node["threshold"] = printed["threshold"]
        else:
            node["values"] = entry["categorical"][node["attribute"]]
        node["children"] = [{} for _ in printed["children"]]
        pending += zip(printed["children"], node["children"], strict=True)
    return tree, leaves


def weka_oracle(printed, learner, entry, rows):
    tree, leaves = weka_tree(printed["tree"], entry)
    predicted = [entry["classes"][code] for code in printed["class"]]
    oracle = {
        "tool": f"Weka {printed['version']}",
        "options": WEKA_LEARNERS[learner],
        "classes": entry["classes"],
        "leaves": len(leaves),
        "nonempty_leaves": sum(leaf["weight"] > 0 for leaf in leaves),
        "train_correct": sum(label == row[entry["target"]] for label, row in zip(predicted, rows, strict=True)),
        "tree": tree,
    }
    if with_predictions(entry):
        oracle["predictions"] = {"class": predicted, "proba": [list(map(rounded, row)) for row in printed["proba"]]}
    return oracle


def record_weka(entries, tables, oracles, scratch):
    jobs, arguments = [], []
    for name, entry in entries.items():
        if entry["classes"] is None:
            continue
        rows = read_rows(tables / entry["file"])
        write_arff(entry, rows, scratch / f"{name}.arff")
        id3_applies = len(entry["categorical"]) == len(entry["features"]) and not entry["missing_cells"]
        for learner, options in WEKA_LEARNERS.items():
            if learner != "id3" or id3_applies:
                jobs.append((name, learner, rows))
                arguments += [options, scratch / f"{name}.arff"]
    command = ["java", "-cp", WEKA_JAR, HERE / "WekaTrees.java", *arguments]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    for (name, learner, rows), line in zip(jobs, lines, strict=True):
        oracle = weka_oracle(json.loads(line), learner, entries[name], rows)
        text = json.dumps(oracle, ensure_ascii=False, separators=(",", ":"))
        (oracles / name / f"{learner}.json").write_text(text + "\n", encoding="utf-8")


def record_rpart(entries, tables, oracles, scratch):
    jobs = [
        entry
        | {
            "file": str(tables / entry["file"]),
            "control": control,
            "with_predictions": with_predictions(entry),
            "output": str(oracles / name / f"{setting}.json"),
        }
        for name, entry in entries.items()
        for setting, control in RPART_CONTROLS.items()
        if setting != "rpart-full" or entry["rows"] <= MAX_ROWS_FOR_FULL_TREE
    ]
    (scratch / "jobs.json").write_text(json.dumps(jobs), encoding="ascii")
    command = ["Rscript", HERE / "rpart_trees.R", scratch / "jobs.json"]
    subprocess.run(command, env=os.environ | {"LC_ALL": "C.UTF-8"}, check=True)


def record(entries, tables, oracles):
    """Run both tools on the entries, whose files are relative to `tables`, and write their trees under `oracles`."""
    for name in entries:
        (oracles / name).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        record_weka(entries, tables, oracles, Path(scratch))
        record_rpart(entries, tables, oracles, Path(scratch))


if __name__ == "__main__":
    entries = all_tables()
    lines = [f"{json.dumps(name)}: {json.dumps(entry, ensure_ascii=False)}" for name, entry in entries.items()]
    (FOLDER / "datasets.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    record(entries, FOLDER, FOLDER / "oracles")
