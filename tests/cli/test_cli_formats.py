"""Every command that reads a table, on every file format and in each engine that reads that format."""

import csv
import gzip
import io
import json

import duckdb
import openpyxl
import pytest
from helpers import run

import penjing

# `size` separates the classes at 25, and `colour` says nothing about them.
HEADER = ["size", "colour", "label"]
ROWS = [[size, ("red", "blue")[size % 2], "big" if size > 25 else "small"] for size in [*range(1, 13), *range(38, 46)]]
LABELS = [row[2] for row in ROWS]
FILES = ["t.csv", "t.tsv", "t.csv.gz", "t.xlsx", "t.parquet", "t.arff", "-"]
ONLY_IN_DUCKDB = ["bank.duckdb:t", "part-*.csv", "parts/*.parquet", "parts"]

in_memory = pytest.mark.parametrize("data", FILES)
in_each_engine = pytest.mark.parametrize(
    ("data", "engine"), [(data, "memory") for data in FILES] + [(data, "duckdb") for data in FILES + ONLY_IN_DUCKDB]
)


def delimited(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    (folder / "t.csv").write_text(delimited([HEADER, *ROWS]))
    (folder / "t.tsv").write_text(delimited([HEADER, *ROWS], "\t"))
    (folder / "t.csv.gz").write_bytes(gzip.compress((folder / "t.csv").read_bytes()))
    declarations = "@attribute size numeric\n@attribute colour {red,blue}\n@attribute label {big,small}\n"
    (folder / "t.arff").write_text(f"@relation t\n{declarations}@data\n{delimited(ROWS)}")
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.save(folder / "t.xlsx")
    (folder / "parts").mkdir()
    with duckdb.connect(folder / "bank.duckdb") as connection:
        connection.read_csv(folder / "t.csv").create("t")
        connection.table("t").write_parquet(str(folder / "t.parquet"))
        for part, rows in enumerate([ROWS[:10], ROWS[10:]]):
            (folder / f"part-{part}.csv").write_text(delimited([HEADER, *rows]))
            connection.read_csv(folder / f"part-{part}.csv").write_parquet(str(folder / "parts" / f"{part}.parquet"))
    penjing.fit(folder / "t.csv", "label", algorithm="cart").save(folder / "m.json")
    return folder


@pytest.fixture
def output_of(folder):
    def output_of(*arguments):
        stdin = (folder / "t.csv").read_bytes() if "-" in arguments else None
        result = run(*arguments, stdin=stdin, cwd=folder)
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return output_of


@in_each_engine
def test_fit(data, engine, output_of, tmp_path):
    options = ["--algorithm", "cart", "--engine", engine, "--no-score", "-o", tmp_path / "m.json"]
    result = output_of("fit", data, "-t", "label", *options, "--json")
    assert (result["rows"], result["training_score"], result["training_baseline"]) == (20, 1, 12 / 20)
    assert result["columns"] == {"size": "number", "colour": "category"}
    assert penjing.load(tmp_path / "m.json").root.threshold == 25


@in_each_engine
def test_predict(data, engine, output_of):
    text = output_of("predict", "m.json", data, "--engine", engine, "--proba")
    header, *rows = csv.reader(io.StringIO(text), delimiter="\t" if data == "t.tsv" else ",")
    assert header == [*HEADER, "prediction", "probability_big", "probability_small"]
    assert [[float(row[0]), *row[1:4], float(row[4])] for row in rows] == [[*r, r[2], r[2] == "big"] for r in ROWS]


@in_each_engine
def test_predict_as_json(data, engine, output_of):
    rows = output_of("predict", "m.json", data, "--engine", engine, "--json")
    assert [(float(row["size"]), row["prediction"]) for row in rows] == [(row[0], row[2]) for row in ROWS]


@in_each_engine
def test_evaluate(data, engine, output_of):
    assert output_of("evaluate", "m.json", data, "--engine", engine, "--json")["confusion"] == [[8, 0], [0, 12]]


@in_each_engine
def test_cross_validate_and_compare(data, engine, output_of):
    common = [data, "-t", "label", "--engine", engine, "--cv", 2, "--json"]
    assert output_of("cross-validate", *common, "--algorithm", "cart")["fold_scores"] == [1, 1]
    assert output_of("compare", *common, "--algorithms", "id3")["id3"]["fold_scores"] == [1, 1]


@in_each_engine
def test_a_validation_table(data, engine, output_of):
    options = ["--algorithm", "cart", "--prune", "post", "--validation", data, "--engine", engine, "--no-score"]
    assert output_of("fit", "t.csv", "-t", "label", *options, "--json")["validation_score_used_for_pruning"] == 1


@in_memory
def test_the_commands_that_explain(data, output_of):
    rules = output_of("rules", "m.json", data, "--json")["rules"]
    assert [(rule["prediction"], rule["rows"], rule["accuracy"]) for rule in rules] == [("small", 12, 1), ("big", 8, 1)]
    explanation = output_of("explain", "m.json", data, "--row", 13, "--json")
    assert (explanation["prediction"], explanation["path"][0]["value"]) == ("big", 38)
    best = output_of("rivals", "m.json", data, "--json")["rivals"][0]
    assert (best["column"], best["gain"]) == ("size", pytest.approx(2 * 0.4 * 0.6))
    size, colour = output_of("importances", "m.json", data, "--json")["importances"]
    assert size["permutation"] > 0.2
    assert colour["permutation"] == 0
    assert [node["condition"] for node in output_of("steps", data, "-t", "label", "--json")["nodes"]] == [
        "all rows",
        "size <= 25",
        "size > 25",
    ]


@in_memory
def test_edit_and_export(data, output_of, folder, tmp_path):
    output_of("edit", "m.json", data, "--split", 0, "--column", "size", "--threshold", 5, "-o", tmp_path / "e.json")
    assert [child.weight for child in penjing.load(tmp_path / "e.json").root.children] == [5, 15]
    assert output_of("edit", "m.json", data, "--regrow", 0, "--json")["leaves"] == 2
    output_of("export", "m.json", "--table", data, "-o", tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size > len(penjing.load(folder / "m.json").to_html().encode())
