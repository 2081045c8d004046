"""The package as it is built: what an import needs, and what it loads."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import penjing
from penjing.kernels import partition

HEAVY = {"pandas", "polars", "pyarrow", "narwhals", "duckdb", "sklearn", "chardet", "typer", "rich", "Cython", "babel"}


def python(code, cwd=None):
    return subprocess.run([sys.executable, "-c", code], cwd=cwd, capture_output=True, text=True, check=False)


def test_the_package_refuses_to_start_without_its_build(tmp_path):
    compiled = shutil.ignore_patterns("partition.*.so", "partition.*.pyd")
    shutil.copytree(penjing.__path__[0], tmp_path / "penjing", ignore=compiled)
    assert "partition is not compiled" in python("import penjing", cwd=tmp_path).stderr


def test_importing_loads_numpy_and_nothing_else_heavy():
    loaded = set(python("import penjing, sys; print(*sys.modules)").stdout.split())
    assert "numpy" in loaded
    assert not loaded & HEAVY


if os.environ.get("PENJING_BOUNDSCHECK"):

    def test_the_checked_build_is_the_one_under_test():
        with pytest.raises(IndexError):
            partition.heaviest(np.ones(1), np.array([0, 5]), np.empty(1, np.int32))
