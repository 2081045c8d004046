"""Compile the kernels. Set PENJING_BOUNDSCHECK=1 to check every array index, at a cost in speed."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("PENJING_BOUNDSCHECK") == "1"
BUILD = "build/checked" if CHECKED else "build/fast"
# A fused multiply-add rounds differently, and the same table must give the same tree on every processor.
FLAGS = [] if os.name == "nt" else ["-O1" if CHECKED else "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]

kernels = [
    Extension(f"penjing.kernels.{path.stem}", [path.as_posix()], extra_compile_args=FLAGS)
    for path in sorted(Path("src/penjing/kernels").glob("[a-z]*.py"))
]
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "legacy_implicit_noexcept": not CHECKED,
    "wraparound": False,
    "cdivision": True,
    "infer_types": True,
}
setup(
    ext_modules=cythonize(
        kernels, build_dir=BUILD, include_path=["src"], compiler_directives=directives, show_all_warnings=False
    ),
    options={"build": {"build_base": BUILD}, "build_ext": {"parallel": os.cpu_count()}},
)
