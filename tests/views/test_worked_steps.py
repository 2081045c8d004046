import re

import pytest
from helpers import DATA, nodes_of, quiet, read_columns, read_json, shape
from hypothesis import given, settings
from random_tables import AGES, any_problem, seeds

import penjing
from penjing import datasets, formulas
from penjing.messages import tr

pytestmark = quiet
BOOK = read_json(DATA / "textbook.json")
NAVEL_FIRST = {"algorithm": "id3", "features": BOOK["figures"]["4.5"]["column_order"]}
VALIDATION = datasets.load("watermelon-2.0-validation")


def melons(name, **options):
    return penjing.steps(datasets.load(f"watermelon-{name}"), **options)


def part(steps, heading):
    """The Markdown under the first heading that ends so."""
    return next(text for text in steps.to_markdown().split("\n## ") if text.split("\n")[0].endswith(heading))


def column(text, name):
    """A printed table's column, by the first word of each row."""
    for table in re.findall(r"(?:^\|.*\n?)+", text.replace("\\", ""), re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        if name in header:
            return {re.sub(r"(, by level| [<>].*)$", "", row[0]): row[header.index(name)] for row in rows}
    raise AssertionError(f"No column {name} in {text}")


def printed(entry):
    """The book's own digits, unless a note says that it misprints them."""
    return f"{entry['printed'] if 'printed' in entry and 'note' not in entry else entry['exact']:.3f}"


def figures(entries, but=("编号",)):
    return {name: printed(entry) for name, entry in entries.items() if name not in but}


def test_the_books_entropies_and_gains():
    steps, book = melons("2.0", algorithm="id3"), BOOK["2.0"]
    root = part(steps, "all rows")
    assert f"Ent(D) = -(8/17 log2 8/17 + 9/17 log2 9/17) = {printed(book['entropy'])}" in root
    for level, entry in book["entropy_by_色泽"].items():
        assert column(root, "entropy")[f"色泽 = {level}"] == printed(entry)
    assert column(root, "gain") == figures(book["gain_root"])
    assert column(part(steps, "纹理 = 清晰"), "gain") == figures(book["gain_in_纹理=清晰"])


def test_the_books_ratios_with_the_row_number_as_a_column():
    root, book = part(melons("2.0", categorical=["编号"]), "all rows"), BOOK["2.0"]
    for name, key in [("gain", "gain_root"), ("intrinsic value", "intrinsic_value"), ("gain ratio", "gain_ratio_root")]:
        assert column(root, name) == figures(book[key], but=())
    average = sum(entry["exact"] for entry in book["gain_root"].values()) / 7
    assert f"The average gain is {average:.3f}, which is reached by: 编号, 纹理." in root
    assert "Best split: 纹理, by level, with gain ratio 0.263." in root


def test_the_books_gini_indices():
    root = part(melons("2.0", algorithm="cart", categorical_splits="multiway"), "all rows")
    assert column(root, "Gini index") == figures(BOOK["2.0"]["gini_index_root_multiway"])
    assert "Gini(D) = 1 - (8/17)² - (9/17)² = 0.498" in root


def test_the_books_thresholds():
    steps = melons("3.0", algorithm="id3", thresholds=True)
    root = part(steps, "all rows")
    for name, book in BOOK["3.0"].items():
        assert list(map(float, column(root, f"threshold of {name}"))) == book["candidate_thresholds"]
        assert f"| {book['threshold']['exact']} | {printed(book['gain'])} | best |" in root
    assert "threshold of" not in str(melons("3.0", algorithm="id3"))


def test_the_books_figures_with_missing_values():
    root, book = part(melons("2.0-alpha", algorithm="id3"), "all rows"), BOOK["2.0-alpha"]
    known = book["色泽_known_rows"]
    assert column(root, "gain") == figures(book["gain_root"])
    assert column(root, "ρ")["色泽"] == f"{known['count']}/17"
    assert column(root, "entropy (D~)")["色泽"] == printed(known["entropy"])
    assert column(root, "gain (D~)")["色泽"] == printed(known["gain"])
    for level, share in book["weight_of_rows_8_and_10_under_纹理"].items():
        assert f"{share['printed']} = {share['exact']:.3f} (纹理 = {level})" in root


def test_the_courses_figures_for_the_cats():
    book = BOOK["cats"]
    root = part(penjing.steps(datasets.load("cats"), algorithm="id3", thresholds=True), "all rows")
    scores = root[root.index("| split") :]
    assert f"= {book['entropy']['exact']:.3f}" in root
    assert all(column(scores, "gain")[name] == f"{entry['exact']:.3f}" for name, entry in book["gain_root"].items())
    assert all(f"| {t} | {entry['exact']:.3f} |" in root for t, entry in book["gain_weight_at_most"].items())
    weights = part(
        penjing.steps(datasets.load("cats"), "weight", ignore=["cat"], categorical_splits="multiway"), "all rows"
    )
    assert f"Var(D) = {book['weight_as_target']['variance']['exact'] * 9 / 10:.4g}" in weights
    assert column(weights, "fall in variance") == {
        name: f"{entry['population']:.4g}" for name, entry in book["weight_as_target"]["variance_reduction"].items()
    }


@pytest.mark.parametrize("name", BOOK["figures"])
def test_the_ties_of_each_of_the_books_trees(name):
    figure = BOOK["figures"][name]
    pruning = {} if figure["pruning"] == "none" else {"prune": figure["pruning"], "validation": VALIDATION}
    table = datasets.load(figure["file"].removesuffix(".csv"))
    steps = penjing.steps(table, algorithm="id3", features=figure["column_order"], **pruning)
    for tie in figure["gain_ties"]:
        text = part(steps, ": " + (" and ".join(tie["path"]).replace("=", " = ") or "all rows"))
        assert f"Tied: {', '.join(sorted(tie['tied'], key=figure['column_order'].index))}. The earliest" in text
        assert re.search(rf"Best split: {tie['book_picks']}.*, with gain {tie['best_gain']:.3f}", text)


def verdicts(steps):
    return [(d["outcome"], round(7 * d["before"]), round(7 * d["after"])) for d in steps.to_dict()["pruning"]]


def test_pre_pruning_shows_the_validation_accuracy_before_and_after():
    steps = melons("2.0-train", prune="pre", validation=VALIDATION, **NAVEL_FIRST)
    assert verdicts(steps) == [("kept", 3, 5), ("cut", 5, 4), ("cut", 5, 5)]
    assert "validation accuracy goes from 42.9% to 71.4%" in part(steps, "all rows")
    assert "from 71.4% to 57.1%.\n\nThat is no better" in part(steps, "脐部 = 凹陷")
    assert "Leaf: 是, the earliest of the classes that tie." in part(steps, "脐部 = 稍凹")


def test_post_pruning_climbs_from_figure_4_5_to_figure_4_7():
    steps = melons("2.0-train", prune="post", validation=VALIDATION, lang="zh", **NAVEL_FIRST)
    assert verdicts(steps) == [("cut", 3, 4), ("kept", 4, 4), ("cut", 4, 5), ("kept", 5, 5), ("kept", 5, 3)]
    first, last = (f"{BOOK['figures'][name]['validation_accuracy']['printed']:.1%}" for name in ("4.5", "4.7"))
    assert f"色泽 = 乌黑 | {first} | 57.1% | 剪枝 |" in part(steps, "后剪枝")
    assert f"| 脐部 = 凹陷 | 57.1% | {last} | 剪枝 |" in part(steps, "后剪枝")


@pytest.mark.parametrize("prune", ["pre", "post"])
def test_regression_is_judged_by_mean_squared_error(prune):
    table = datasets.load("concrete")
    other = {name: [float(v) for v in cells[::30]] for name, cells in read_columns(table).items()}
    steps = penjing.steps(table, max_depth=4, prune=prune, validation=other)
    taken = [d for d in steps.to_dict()["pruning"] if d["outcome"] == ("kept" if prune == "pre" else "cut")]
    assert taken[-1]["after"] == pytest.approx(steps.tree.evaluate(other).rmse ** 2)
    assert "validation mean squared error" in str(steps)


@pytest.mark.parametrize(
    ("options", "heading"),
    [
        ({"algorithm": "j48"}, "Pessimistic pruning"),
        ({"algorithm": "rpart"}, "Cost-complexity pruning"),
        ({"algorithm": "cart", "prune": "cv"}, "Cost-complexity pruning"),
        ({"algorithm": "cart", "ccp_alpha": 0.01}, "Cost-complexity pruning"),
        ({"algorithm": "c45", "prune": "post", "validation": 0.3, "costs": {"Adelie": {"Gentoo": 4}}}, "Post-pruning"),
    ],
)
def test_every_pruner_gives_verdicts_that_match_the_tree(options, heading):
    table = datasets.load("penguins")
    steps = penjing.steps(table, **options)
    assert shape(steps.tree) == shape(penjing.fit(table, **options))
    assert "keep the split" in part(steps, heading)
    last = {d["node"]: d for d in steps.to_dict()["pruning"]}
    for node in nodes_of(steps.tree):
        assert node.id not in last or (last[node.id]["outcome"] == "cut") == node.is_leaf
    chinese = str(penjing.steps(table, lang="zh", **options))
    assert not re.search(r"\b(and|or|the|rows|missing|split)\b", chinese)


@pytest.mark.parametrize(
    ("options", "stop", "sentence"),
    [
        ({"max_depth": 0}, "max_depth", "The depth has reached max_depth."),
        ({"min_gain": 0.9}, "min_gain", "Its gain is below min_gain, so it is not made."),
        (
            {"min_samples_split": 7},
            "light",
            "The rows weigh less than min_samples_split, twice min_samples_leaf, or one row.",
        ),
        ({"max_leaf_nodes": 1}, "max_leaf_nodes", "A split would pass max_leaf_nodes."),
        ({"cp": 1}, "cp", "The node loses less than cp charges for one more leaf."),
        (
            {"min_samples_leaf": 3, "algorithm": "j48"},
            "no_split",
            "No column separates these rows in a way that is allowed.",
        ),
    ],
)
def test_a_node_says_why_it_stopped(options, stop, sentence):
    steps = penjing.steps(AGES, "y", **options)
    assert steps.to_dict()["nodes"][0]["stop"] == stop
    assert f"{sentence}\nLeaf: a." in str(steps)


@settings(max_examples=settings.default.max_examples // 3)
@given(seeds)
def test_the_steps_end_in_the_tree_that_fit_gives_and_their_sums_add_up(seed):
    problem = any_problem(seed)
    declared = {"levels": {name: levels for name, levels in problem.levels.items() if levels}}
    options = declared | problem.options | {"sample_weight": problem.weights, "lang": ("en", "zh")[seed // 2 % 2]}
    steps = penjing.steps(problem.columns, problem.target, thresholds=True, **options)
    assert shape(steps.tree) == shape(problem.fit())
    assert not re.search(r"\bnan\b|-0\.000\b", str(steps))
    for node in steps.to_dict()["nodes"]:
        assert (node["stop"] is not None) == steps.tree.node(node["node"]).is_leaf
        for c in node["candidates"]:
            on_paper = c["known_rows"] / node["rows"] * (c["known_impurity"] - c["impurity_after"])
            assert c["gain"] == pytest.approx(on_paper, abs=1e-9)
            assert all(gain <= c["gain"] + 1e-9 for _, gain in c["thresholds"])


def test_every_thresholds_gain_is_the_formulas():
    table = read_columns(datasets.load("watermelon-3.0"))
    root = melons("3.0", algorithm="id3", thresholds=True).to_dict()["nodes"][0]
    (density,) = (c for c in root["candidates"] if c["column"] == "密度")
    for threshold, gain in density["thresholds"]:
        assert gain == pytest.approx(formulas.gain(map(float, table["密度"]), table["好瓜"], threshold=threshold))


def test_scores_that_differ_never_print_as_a_tie():
    table = {"a": [0, 0, 1, 1, 0], "b": [0, 1, 1, 1, 1], "y": list("ppqqq")}
    root = part(penjing.steps(table, "y", algorithm="id3", sample_weight=[1e5, 1, 1e5, 1, 2]), "all rows")
    assert len(set(column(root, "gain").values())) == 2


def test_the_default_is_a_textbook_algorithm_and_auto_is_refused():
    assert penjing.steps(AGES, "y").to_dict()["settings"]["algorithm"] == "c45"
    assert penjing.steps({"x": [1, 2]}, [0.5, 1.5], missing="surrogate").to_dict()["settings"]["algorithm"] == "cart"
    with pytest.raises(penjing.Error, match=r"'auto' searches over many trees.*Choose 'id3'"):
        penjing.steps(AGES, "y", algorithm="auto")
    with pytest.raises(penjing.Error, match="lang must be one of 'en', 'zh'"):
        penjing.steps(AGES, "y", lang="fr")


def test_chinese_steps_leave_every_other_view_in_english():
    steps = penjing.steps(AGES, "y", lang="zh")
    assert "结点 0：全部样本" in str(steps)
    assert steps.to_dict()["nodes"][0]["condition"] == "全部样本"
    tree = steps.tree
    assert all(
        str(view).replace("█", "").isascii()
        for view in (tree.rules(), tree.rivals(0), tree.explain({"age": 1}), tree.evaluate(AGES))
    )


def test_an_error_raised_while_writing_chinese_is_in_chinese_and_leaves_the_language_as_it_was(monkeypatch):
    steps = penjing.steps(AGES, "y", lang="zh")

    def fail(*_):
        penjing.fit({f"column {j}": [1, 2] for j in range(20)}, "absent")

    monkeypatch.setattr("penjing.views.steps.solution.rule_text", fail)
    with pytest.raises(penjing.Error, match="及另外 8 个") as raised:
        steps.to_text()
    assert " more" not in str(raised.value)
    assert steps.tree.root.children[0].condition.isascii()
    assert tr("all rows") == "all rows"


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "chaid", "alpha_split": 1e-12},
        {"exposure": "年数", "max_depth": 1, "prune": "post", "validation": 0.3},
    ],
    ids=["chaid", "rates"],
)
def test_the_steps_of_chaid_and_of_rates_have_no_english_sentence_in_chinese(options):
    table = {"年龄": [*range(9), None] * 60, "次数": [0, 1, 0, 4, 5, 4, 0, 0, 1, 9] * 60, "年数": [1, 2, 3] * 200}
    text = str(penjing.steps(table, "次数", task="regression", lang="zh", **options))
    allowed = {"Kass", "CHAID", "chaid", "cart", "Dev", "max", "depth", "min", "samples", "split", "leaf", "alpha"}
    assert set(re.findall("[A-Za-z]{3,}", text)) <= allowed
