import io
import json
import pickle

import numpy as np
import pytest
from helpers import run
from scipy import stats
from sklearn.model_selection import KFold, ShuffleSplit

import penjing
from penjing.score.paired_test import paired_test

RANDOM = np.random.default_rng(0)
A, B, NOISE = RANDOM.random((3, 120)).round(3)
TABLE = {"a": A, "b": B, "y": np.where(A + B / 2 + NOISE / 2 > 1.1, "bad", "good")}
OTHER = {"a": B[:40], "b": A[:40], "y": np.where(B[:40] > 0.6, "bad", "good")}
CSV = "a,b,y\n" + "".join(f"{a},{b},{y}\n" for a, b, y in zip(*TABLE.values(), strict=True))
SHARED = {"algorithm": "id3", "cv": 4}
SETTINGS = {
    "no pruning": {},
    "pre": {"prune": "pre", "validation": 0.3},
    "post on a table": {"prune": "post", "validation": OTHER},
    "rpart": {"algorithm": "rpart"},
    "only b": {"features": ["b"]},
    "without b": {"ignore": "b"},
    "weighted": {"class_weight": {"bad": 9}, "max_depth": 2},
}


def alone(setting, table=TABLE, **shared):
    return penjing.cross_validate(table, "y", **SHARED | shared | setting).fold_scores


def corrected(scores, first_scores, test_to_training):
    """SciPy's plain paired t, with Nadeau and Bengio's factor on the variance in place of 1/k."""
    k = len(scores)
    statistic = stats.ttest_rel(scores, first_scores).statistic * np.sqrt((1 / k) / (1 / k + test_to_training))
    return pytest.approx(
        (np.mean(scores) - np.mean(first_scores), statistic, k - 1, 2 * stats.t.sf(abs(statistic), k - 1))
    )


def figures(test):
    return test.difference, test.statistic, test.df, test.p_value


@pytest.fixture(scope="module")
def compared():
    return penjing.compare(TABLE, "y", SETTINGS, **SHARED)


def test_each_setting_scores_as_it_does_alone(compared):
    assert {name: result.fold_scores for name, result in compared.items()} == {
        name: alone(setting) for name, setting in SETTINGS.items()
    }
    assert [name for name, result in compared.items() if result.fold_scores == alone({})] == ["no pruning"]
    assert [result.algorithm for result in compared.values()][2:4] == ["id3", "rpart"]


def test_each_is_tested_against_the_first(compared):
    assert list(compared.tests) == list(SETTINGS)[1:]
    for name, test in compared.tests.items():
        assert figures(test) == corrected(compared[name].fold_scores, compared["no pruning"].fold_scores, 30 / 90)
        assert (test.against, test.folds) == ("no pruning", 4)


def test_the_table_and_the_plain_values_have_the_tests(compared):
    header, first, second, *_ = lines = str(compared).splitlines()
    test = compared.tests["pre"]
    assert header.split()[0] == "setting"
    assert header.split()[-2:] == ["difference", "p-value"]
    assert first.startswith("no pruning")
    assert list(map(float, second.split()[-2:])) == pytest.approx([test.difference, test.p_value], abs=5e-4)
    assert "not adjusted for several comparisons" in lines[-1]
    plain = compared.to_dict()
    assert (plain["no pruning"]["test"], plain["pre"]["test"]) == (None, vars(test))
    assert pickle.loads(pickle.dumps(compared)).to_dict() == plain
    assert "p-value" not in str(penjing.compare(TABLE, "y", ["cart"], cv=2))


def test_algorithms_are_tested_on_the_reported_metric_and_the_folds_own_sizes():
    cv = ShuffleSplit(5, train_size=50, test_size=40, random_state=0)
    result = penjing.compare(TABLE, "y", ["cart", "rpart"], cv=cv, scoring="auc")
    scores = [alone({"algorithm": name}, cv=cv, scoring="auc") for name in ("rpart", "cart")]
    assert figures(result.tests["rpart"]) == corrected(*scores, 40 / 50)
    assert str(result).startswith("algorithm")


def test_settings_share_folds_that_would_differ_if_they_were_drawn_again():
    settings = {"both": {}, "named": {"features": ["a", "b"]}}
    result = penjing.compare(TABLE, "y", settings, algorithm="id3", cv=KFold(4, shuffle=True))
    assert result["both"].fold_scores == result["named"].fold_scores
    assert figures(result.tests["named"]) == (0, 0, 3, 1)


def test_one_fold_gives_a_difference_but_no_p_value():
    result = penjing.compare(TABLE, "y", ["cart", "rpart"], cv=[(range(80), range(80, 120))])
    assert figures(result.tests["rpart"]) == (pytest.approx(result["rpart"].score - result["cart"].score), *[None] * 3)
    assert "A p-value needs at least two folds" in str(result)


def test_a_difference_that_never_varies_has_no_p_value():
    assert figures(paired_test([0.3, 0.8, 0.9], [0.2, 0.7, 0.8], "first", 0.5)) == (pytest.approx(0.1), *[None] * 3)
    assert paired_test([0.1 + 0.2, 0.5], [0.3, 0.5], "first", 1).p_value == 1


def test_folds_with_no_score_are_left_out():
    one_class = np.flatnonzero(TABLE["y"] == "good")[:10]
    folds = [*KFold(3).split(A), (np.setdiff1d(range(120), one_class), one_class)]
    result = penjing.compare(TABLE, "y", ["cart", "rpart"], cv=folds, scoring="auc")
    assert result["cart"].fold_scores[3] is None
    assert figures(result.tests["rpart"]) == corrected(
        *(result[n].fold_scores[:3] for n in ("rpart", "cart")), 130 / 350
    )
    assert "leave out the folds on which a score is undefined" in str(result)
    assert figures(paired_test([None, None], [None, None], "first", 1)) == (None,) * 4


def test_a_shared_option_reaches_the_settings_that_use_it_and_none_unsets_it():
    settings = {"full": {"max_depth": None}, "post": {"prune": "post"}}
    result = penjing.compare(TABLE, "y", settings, **SHARED, max_depth=1, validation=0.3)
    assert result["full"].fold_scores == alone({})
    assert result["post"].fold_scores == alone({"prune": "post", "validation": 0.3, "max_depth": 1})


def test_an_ignore_that_lets_a_shared_one_back_in_is_warned_of():
    with pytest.warns(penjing.DataWarning, match="'other', `ignore` replaces .* no longer leaves out 'a'"):
        penjing.compare(
            TABLE, "y", {"shared": {}, "all": {"ignore": []}, "other": {"ignore": "b"}}, **SHARED, ignore="a"
        )


def test_a_setting_has_its_own_validation_table_in_duckdb_too():
    settings = {name: SETTINGS[name] for name in ("no pruning", "post on a table")}
    result = penjing.compare(TABLE, "y", settings, algorithm="id3", cv=2, max_depth=2, engine="duckdb")
    expected = alone(settings["post on a table"], cv=2, max_depth=2, engine="duckdb")
    assert result["post on a table"].fold_scores == expected


@pytest.mark.parametrize(
    ("settings", "shared", "message"),
    [
        *(
            ({"x": {name: value}}, {}, f"setting 'x': Every setting is scored on the same folds .*{name}")
            for name, value in {"cv": 3, "random_state": 1, "scoring": "auc", "event": "good"}.items()
        ),
        *(
            ({"x": {name: value}}, {}, f"setting 'x': Every setting reads the table in the same way.*{name}")
            for name, value in {"separator": ";", "categorical": "a", "sample_weight": "a", "engine": "duckdb"}.items()
        ),
        ({"x": {"criterion": "poisson"}}, {}, "'poisson' is for all or for none"),
        ({"x": {"max_dept": 1}}, {}, "setting 'x': There is no option 'max_dept'. Did you mean 'max_depth'"),
        ({"j48": {"algorithm": "j48"}, "x": {"confidence": 0.1}}, {}, "setting 'x': `confidence` has no use"),
        ({"x": {}, "y": {}}, {"confidence": 0.1}, "`confidence` has no use"),
        ({"x": {}, "y": {"features": "c"}}, {}, "setting 'y': No column named 'c'"),
        ({"x": {}, "y": {"features": "a"}}, {"engine": "duckdb"}, "need engine='memory'"),
        ({"x": "cart"}, {}, "setting 'x': Its options must be a dict"),
        ({3: {}}, {}, "name must be some text, not 3"),
        ({}, {}, "no settings to compare"),
        (["cart"], {}, "only with named settings"),
    ],
)
def test_a_bad_setting_is_refused(settings, shared, message):
    with pytest.raises(penjing.Error, match=message):
        penjing.compare(TABLE, "y", settings, **SHARED, **shared)


def test_a_stream_is_read_once_or_refused():
    settings = {name: SETTINGS[name] for name in ("no pruning", "post on a table")}
    assert penjing.compare(io.StringIO(CSV), "y", settings, **SHARED)["no pruning"].fold_scores == alone({})
    with pytest.raises(penjing.Error, match="a stream can be read only once"):
        penjing.compare(io.StringIO(CSV), "y", SETTINGS, **SHARED)


def command(*flags, tmp_path):
    (tmp_path / "a b.csv").write_text(CSV, encoding="utf-8")
    return run("compare", "a b.csv", "-t", "y", "--algorithm", "id3", "--cv", 4, *flags, cwd=tmp_path)


def test_the_command_reads_a_setting_as_it_reads_its_own_flags(tmp_path):
    settings = {
        "no pruning": {},
        "pre: --prune pre --validation 30%": SETTINGS["pre"],
        "后剪枝：--prune=post --prune-ties --validation 'a b.csv'": {
            "prune": "post",
            "prune_ties": True,
            "validation": TABLE,
        },
        """costs: --costs '{"bad": {"good": 5}}' --max-depth 1""": {"costs": {"bad": {"good": 5}}, "max_depth": 1},
    }
    done = command(*(word for text in settings for word in ("--setting", text)), "--json", tmp_path=tmp_path)
    found = json.loads(done.stdout)
    assert list(found) == ["no pruning", "pre", "后剪枝", "costs"]
    assert [result["fold_scores"] for result in found.values()] == list(map(alone, settings.values()))
    assert found["pre"]["test"]["against"] == "no pruning"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["x: --prun pre"], "In the setting 'x': There is no option '--prun'. Did you mean '--prune'?"),
        (["x: --max-depth deep"], "In the setting 'x': --max-depth must be a whole number"),
        (["x: --cv 3"], "give --cv once"),
        (["x: --ignore 'a"], "A quote is not closed"),
        (["--prune cv"], "--setting takes a name, a colon and some flags"),
        (["x", "--setting", "x: --max-depth 1"], "Two settings are named 'x'"),
        (["x", "--algorithms", "cart"], "Give either --algorithms or --setting"),
    ],
)
def test_the_command_refuses_a_bad_setting(flags, message, tmp_path):
    done = command("--setting", *flags, tmp_path=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
