"""Each option has one definition, and everything that repeats a part of it agrees with it."""

import inspect
import pydoc
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

import penjing
from penjing.export.formats import FORMATS
from penjing.messages import LOCALE_FOLDER
from penjing.options import (
    EngineOptions,
    Options,
    ReadingOptions,
    RegrowOptions,
    StyleOptions,
    choices,
    definitions,
    keywords,
    kinds,
)
from penjing.options.recipes import RECIPES
from penjing.tasks import TASKS

TABLE = {"x": [1, 2, 4], "y": ["a", "b", "b"]}


@pytest.mark.parametrize(
    ("typed", "option_set", "left_out"),
    [
        (keywords.ReadingKeywords, ReadingOptions, ()),
        (keywords.EngineKeywords, EngineOptions, ()),
        (keywords.FitKeywords, Options, ()),
        (keywords.KeywordsExceptAlgorithm, Options, ("algorithm",)),
        (keywords.RegrowKeywords, RegrowOptions, ()),
        (keywords.ClassifierKeywords, penjing.TreeClassifier, ()),
        (keywords.RegressorKeywords, penjing.TreeRegressor, ()),
    ],
)
def test_the_keyword_types_are_the_options(typed, option_set, left_out):
    expected = {name: get_type_hints(Options)[name] for name in definitions(option_set) if name not in left_out}
    # These two are wider before they are checked: None becomes 'auto', and a number becomes a list of one.
    for name, wider in (("algorithm", None), ("missing_values", float)):
        if name in expected:
            expected[name] |= wider
    assert get_type_hints(typed) == expected
    assert not typed.__required_keys__


def test_each_choice_checks_the_values_of_its_type():
    for name, annotation in get_type_hints(Options).items():
        if isinstance(kind := definitions(Options)[name].kind, kinds.Choice):
            literal = annotation if get_origin(annotation) is Literal else get_args(annotation)[0]
            assert kind.choices == get_args(literal), name


def test_the_choices_are_what_is_implemented():
    assert set(get_args(choices.Algorithm)) == set(RECIPES) == {"auto", *get_args(choices.StepsAlgorithm)}
    assert set(get_args(choices.Criterion)) == {criterion for task in TASKS for criterion in task.criteria}
    assert set(get_args(choices.TaskName)) == {task.name for task in TASKS}
    assert set(get_args(choices.Language)) == {
        "en",
        *(folder.name for folder in LOCALE_FOLDER.iterdir() if folder.is_dir()),
    }
    with pytest.raises(penjing.Error, match=f"one of {', '.join(map(repr, get_args(choices.Direction)))}, not"):
        penjing.fit(TABLE, "y", algorithm="cart").to_svg(direction="up")


@pytest.mark.parametrize("function", [penjing.fit, penjing.cross_validate, penjing.compare, penjing.steps])
def test_the_signature_and_the_help_list_every_option(function):
    assert inspect.signature(function).parameters.keys() >= definitions(Options).keys()
    assert definitions(Options)["max_depth"].help in pydoc.render_doc(function)


def test_none_stands_for_every_options_default():
    assert vars(Options.checked(dict.fromkeys(definitions(Options)))) == vars(Options())


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"max_depth": -1}, ["max_depth"]),
        ({"algorithm": "max_depth"}, ["algorithm"]),
        ({"prune": "post"}, ["prune", "validation"]),
    ],
)
def test_an_error_carries_the_names_of_its_options(options, named):
    with pytest.raises(penjing.Error) as raised:
        penjing.fit(TABLE, "y", **options)
    assert raised.value.message.options == named


def test_exports_keywords_are_the_parameters_of_the_formats():
    methods = [getattr(penjing.DecisionTree, name) for name in FORMATS.values()]
    parameters = {name for method in methods for name in inspect.signature(method).parameters} - {
        "self",
        "reading",
        "style",
    }
    assert set(get_type_hints(keywords.ExportKeywords)) == {
        *parameters,
        *definitions(ReadingOptions),
        *definitions(StyleOptions),
    }
