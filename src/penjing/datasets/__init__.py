"""Small built-in tables. CREDITS.md, beside this file, gives their sources."""

from pathlib import Path
from typing import Any

from penjing.errors import Error, quoted, suggestion
from penjing.messages import tr
from penjing.readers.any_table import Dataset

__all__ = ["load", "names"]

_WATERMELON: dict[str, Any] = {
    "credit": "Zhou Zhihua (周志华), 机器学习, Tsinghua University Press, 2016, chapter 4",
    "target": "好瓜",
    "classes": ("是", "否"),
    "ignore": ("编号",),
    "levels": {
        "色泽": ("青绿", "乌黑", "浅白"),
        "根蒂": ("蜷缩", "稍蜷", "硬挺"),
        "敲声": ("浊响", "沉闷", "清脆"),
        "纹理": ("清晰", "稍糊", "模糊"),
        "脐部": ("凹陷", "稍凹", "平坦"),
        "触感": ("硬滑", "软粘"),
    },
}
_TABLES: dict[str, dict[str, Any]] = {
    "watermelon-2.0": {"about": "17 melons, all categories", **_WATERMELON},
    "watermelon-2.0-train": {"about": "the 10 of them that the book trains on", **_WATERMELON},
    "watermelon-2.0-validation": {"about": "the 7 that it prunes with", **_WATERMELON},
    "watermelon-2.0-alpha": {"about": "17 melons, with missing values", **_WATERMELON},
    "watermelon-3.0": {"about": "17 melons, with two numeric columns", **_WATERMELON},
    "cats": {"about": "10 animals", "credit": "Andrew Ng, Machine Learning Specialization", "target": "cat"},
    "penguins": {
        "about": "344 penguins of 3 species, with missing values",
        "credit": "K. Gorman and Palmer Station LTER; A. Horst, A. Hill and K. Gorman (2020)",
        "target": "species",
    },
    "concrete": {
        "about": "1,030 concrete mixes, for regression",
        "credit": "I-Cheng Yeh (1998), UCI Machine Learning Repository",
        "target": "compressive_strength",
    },
}


def names() -> list[str]:
    """The names that `load` takes."""
    return list(_TABLES)


def load(name: str) -> Dataset:
    """Load a built-in table, which can be passed wherever a table is expected.

    It carries its target, the order of its classes and levels, and its `credit`.
    """
    if not isinstance(name, str) or name not in _TABLES:
        raise Error(tr("There is no built-in table {name}. {hint}", name=quoted(name), hint=suggestion(name, _TABLES)))
    return Dataset(name=name, path=Path(__file__).with_name(f"{name}.csv"), **_TABLES[name])
