"""Every view and command in Chinese, and what must be the same in every language."""

import json
import pickle
import re
import shlex

import numpy as np
import pytest
from helpers import run

import penjing
from penjing import plot
from penjing.options.meanings import MEANINGS

pytestmark = pytest.mark.filterwarnings("ignore:.*font")

# With Chinese names and values, any other Latin word in the output is an English one that the catalogue lacks.
NAMES = "Brier Bonferroni Kass Nadeau Bengio CHAID"
NOTATION = "AUC KS PSI RMSE MAE Ent Gini Gain Var Dev IV Dv df log2 ln cp utf csv json svg"
# A note under the segments names the fields `low` and `high`.
ALLOWED = {*NAMES.split(), *NOTATION.split(), "low", "high", *MEANINGS["algorithm"]}


def english_in(text):
    """The Latin words that are not notation, code, a flag with its value, or an option."""
    text = re.sub(r"`[^`]*`|--[\w-]+( [a-z]+)?|[a-z]+(_[a-z]+)+(='\w+')?|[a-z]+='?\w+'?", "", text)
    return sorted(set(re.findall("[A-Za-z][A-Za-z0-9]+", text)) - ALLOWED)


def chinese_table(target):
    rng = np.random.default_rng(0)
    age, city = rng.integers(20, 70, 400), rng.choice(["北京", "上海", "广州"], 400)
    risk = np.where(age < 35, 0.6, 0.05) + 0.3 * (city == "广州")
    income = [None if row % 9 == 0 else int(value) for row, value in enumerate(age * 90 + rng.integers(0, 2000, 400))]
    targets = {
        "two classes": np.where(rng.random(400) < risk, "违约", "正常"),
        "three classes": np.array(["低", "中", "高"])[rng.binomial(2, risk)],
        "regression": (risk * 10 + rng.normal(size=400)).round(2),
        "rates": rng.poisson(risk * 4),
    }
    return {"年龄": age.tolist(), "城市": city.tolist(), "收入": income, "结果": targets[target].tolist()}


FITS = {
    "auto": ("two classes", {"max_leaf_nodes": 4, "effort": 1}),
    "surrogates": ("two classes", {"algorithm": "rpart", "prune": "cv", "cv": 2, "costs": {"违约": {"正常": 3}}}),
    "fractional": ("three classes", {"algorithm": "c45", "max_depth": 3, "prune": "post", "validation": 0.3}),
    "chaid": ("two classes", {"algorithm": "chaid", "class_weight": "balanced"}),
    "regression": ("regression", {"algorithm": "cart", "max_depth": 2, "monotonic_cst": {"年龄": -1}}),
    "rates": ("rates", {"algorithm": "cart", "criterion": "poisson", "max_depth": 2}),
    "one leaf": ("two classes", {"algorithm": "cart", "min_samples_leaf": 300}),
}
ROW = {"年龄": 30, "城市": "深圳", "收入": None}


@pytest.fixture(scope="module", params=FITS)
def fitted(request):
    target, options = FITS[request.param]
    table = chinese_table(target)
    return table, options, penjing.fit(table, "结果", **options)


def results_of(table, options, tree, **lang):
    yield from (tree.rules(details=True, **lang), tree.rules(table, **lang), tree.explain(ROW, **lang))
    yield from (tree.segments(**lang), tree.segments(table, **lang), tree.drift(table, **lang))
    yield from (tree.evaluate(table, **lang), tree.importances(table, **lang), tree.pruning_path(**lang))
    yield tree.rivals(0, table, **lang)
    if tree.classes:
        yield tree.segments(table, **lang).cutoffs
    if "algorithm" in options:
        yield penjing.cross_validate(table, "结果", **options | {"cv": 2}, **lang)
        yield penjing.stability(table, "结果", n_repeats=2, **options, **lang)
        yield penjing.steps(table, "结果", **options, **lang)


@pytest.mark.filterwarnings("ignore::penjing.DataWarning")
def test_no_english_is_left_in_a_chinese_result(fitted):
    for result in results_of(*fitted, lang="zh"):
        assert english_in(str(result)) == [], str(result)
        assert '<html lang="zh">' in result.to_html()


@pytest.mark.filterwarnings("ignore::penjing.DataWarning")
def test_no_english_is_left_in_a_chinese_tree_or_picture(fitted):
    tree = fitted[2]
    assert english_in(tree.to_text(details=True, lang="zh")) == []
    for svg in (tree.to_svg(lang="zh"), tree.to_svg(1, row=ROW, details=True, show=["impurity", "gain"], lang="zh")):
        assert english_in(re.sub(r"<style.*?</style>|<[^>]*>|&\w+;", " ", svg, flags=re.DOTALL)) == []


def test_no_english_is_left_in_a_chinese_chart():
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    table = chinese_table("two classes")
    tree = penjing.fit(table, "结果", algorithm="cart", prune="cv", cv=2, features=["年龄", "收入"])
    charts = {
        plot.impurity: (),
        plot.pruning_path: (tree,),
        plot.gain_curve: (tree, table, "年龄"),
        **dict.fromkeys([plot.gains, plot.roc, plot.calibration, plot.boundary], (tree, table)),
    }
    assert {chart.__name__ for chart in charts} == set(plot.__all__)
    for chart, arguments in charts.items():
        axes = chart(*arguments, ax=Figure().subplots(), lang="zh")
        text = " ".join(own.get_text() for own in axes.figure.findobj(Text))
        assert re.search("[\u4e00-\u9fff]", text.replace("年龄", "")) and english_in(text.replace("ROC", "")) == []


def keys_and_figures(value):
    """Some JSON without its sentences."""
    if isinstance(value, dict):
        return {key: keys_and_figures(item) for key, item in value.items() if key != "seconds"}
    return list(map(keys_and_figures, value)) if isinstance(value, list) else None if isinstance(value, str) else value


@pytest.mark.filterwarnings("ignore::penjing.DataWarning")
def test_the_keys_and_figures_of_a_result_do_not_depend_on_the_language(fitted):
    for english, chinese in zip(results_of(*fitted), results_of(*fitted, lang="zh"), strict=True):
        assert keys_and_figures(chinese.to_dict()) == keys_and_figures(english.to_dict())


def test_saved_trees_and_programs_do_not_depend_on_the_language(fitted, monkeypatch):
    def written():
        tree = penjing.fit(list(zip(*features.values(), strict=True)), target, **options)
        programs = [tree.to_sql(dialect=name, leaf=True) for name in ("duckdb", "sqlite")]
        return pickle.dumps(tree), *programs, tree.to_python(), tree.to_pmml(), tree.to_onnx()

    *features, (_, target) = fitted[0].items()
    features, options = dict(features), {name: own for name, own in fitted[1].items() if name != "monotonic_cst"}
    english = written()
    monkeypatch.setenv("PENJING_LANG", "zh")
    assert written() == english


def test_the_variable_sets_the_default_and_an_argument_overrides_it(monkeypatch):
    tree = penjing.fit("cats", algorithm="id3")
    rules = tree.rules()
    assert str(penjing.steps("cats")).startswith("Growing a tree")
    assert run("steps", "cats").stdout.startswith("Growing a tree")
    monkeypatch.setenv("PENJING_LANG", "zh_CN.UTF-8")
    assert "全部样本" in str(tree) and "叶结点" in tree._repr_svg_() and "全部样本" in run("fit", "cats").stdout
    assert "all rows" in tree.to_text(lang="en") and "all rows" in run("fit", "cats", "--lang", "en").stdout
    assert "Counted on the training rows" in str(rules)
    with pytest.raises(penjing.Error, match=r"[\u4e00-\u9fff]"):
        penjing.fit("cats", "kind")


def test_a_language_that_we_lack_is_refused_by_its_source(monkeypatch):
    tree = penjing.fit("cats", algorithm="id3")
    with pytest.raises(penjing.Error, match="lang must be one of 'en', 'zh', not 'fr'"):
        tree.to_svg(lang="fr")
    assert "--lang must be one of 'en', 'zh', not 'fr'" in run("datasets", "--lang", "fr").stderr
    monkeypatch.setenv("PENJING_LANG", "../fr")
    assert "PENJING_LANG must be one of 'en', 'zh', not '../fr'" in run("datasets").stderr
    for arguments in (["--lang", "en", "datasets"], ["datasets", "--lang", "en"], ["--help"], ["--version"]):
        assert run(*arguments).returncode == 0
    with pytest.raises(penjing.Error, match="PENJING_LANG must be one of"):
        tree.rules()


def test_no_english_is_left_in_the_commands_output_errors_or_warnings(tmp_path):
    table = chinese_table("two classes")
    rows = [table, *zip(*table.values(), strict=True)]
    (tmp_path / "表.csv").write_text("\n".join(",".join(str(cell or "") for cell in row) for row in rows), "utf-8")
    commands = {
        "fit 表.csv -t 结果 --algorithm cart --max-depth 2 --test 表.csv -o 树.json": 0,
        "show 树.json --path": 0,
        "edit 树.json 表.csv --split 0 --column 城市 --cutoff 0.2 --label 0=通过 --test 表.csv": 0,
        "prune 树.json --max-leaf-nodes 2 -o 小.json": 0,
        "compare 表.csv -t 结果 --algorithms cart,j48 --cv 2": 0,
        "predict 树.json 表.csv -o 新.csv": 0,
        "export 树.json -o 图.svg": 0,
        "explain 树.json --set 年龄=30,城市=深圳": 0,
        "fit 表.csv -t 结局": 1,
        "fit 无.csv -t 结果": 1,
        "show 无.json": 1,
        "fit 表.csv -t 结果 --max-depth 深": 1,
        "edit 树.json 表.csv --split 0 --column 年龄 --threshold 大": 1,
    }
    for command, status in commands.items():
        # The flag works before the command and after it.
        arguments = ["--lang", "zh", *shlex.split(command)] if status else [*shlex.split(command), "--lang", "zh"]
        done = run(*arguments, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        assert done.stdout + done.stderr and english_in(done.stdout + done.stderr) == [], done.stdout + done.stderr
    assert json.loads(run("show", "树.json", "--json", "--lang", "zh", cwd=tmp_path).stdout)["task"] == "classification"


def test_a_level_that_reads_as_missing_in_chinese_is_quoted():
    tree = penjing.fit({"x": ["缺失", "有"]}, ["a", "b"], algorithm="id3")
    assert 'x = "缺失"' in tree.to_text(lang="zh")


def test_the_cheapest_cutoff_is_marked_alike_for_a_program_in_every_language():
    tree = penjing.fit("loans", algorithm="cart", max_depth=2)
    english, chinese = (tree.segments(costs={"bad": {"good": 6}}, lang=lang).cutoffs for lang in ("en", "zh"))
    assert "cheapest" in [cutoff.note for cutoff in chinese]
    assert list(chinese) == list(english)
    assert "cheapest" not in str(chinese)


def test_fit_says_where_the_language_is_given():
    with pytest.raises(penjing.Error, match="PENJING_LANG"):
        penjing.fit("cats", lang="zh")
