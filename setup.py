"""Compile the kernels. These environment variables are for development.

PENJING_ABI3=1
    Use only Python's stable ABI, so that one wheel serves Python 3.11 and every later version.
PENJING_BOUNDSCHECK=1
    Check every array index, at a cost in speed.
PENJING_OPTIMIZE=0
    Set the C compiler's optimisation level. At 0 the build is quick and the kernels are slow.
PENJING_SKIP_KERNELS=1
    Compile nothing. The package cannot be imported until `python setup.py build_ext --inplace` has run.
"""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

ABI3 = os.environ.get("PENJING_ABI3") == "1"
CHECKED = os.environ.get("PENJING_BOUNDSCHECK") == "1"
SKIPPED = os.environ.get("PENJING_SKIP_KERNELS") == "1"
OPTIMIZE = os.environ.get("PENJING_OPTIMIZE", "1" if CHECKED else "3")
BUILD = "build/checked" if CHECKED else "build/abi3" if ABI3 else "build/fast"
GCC_FLAGS = [
    f"-O{OPTIMIZE}",
    "-g0",
    "-fno-math-errno",
    # A fused multiply-add rounds differently, and the same table must give the same tree on every processor.
    "-ffp-contract=off",
    # GCC expects each of Cython's error checks to fail one time in ten. A kernel that unpacks its arguments has so many
    # checks that GCC would take its loops for rarely reached code, and optimise them less. Clang ignores this flag.
    "--param=builtin-expect-probability=100",
]
FLAGS = [] if os.name == "nt" else GCC_FLAGS
MACROS = [("Py_LIMITED_API", "0x030B0000")] if ABI3 else []


def compiled_kernels() -> list[Extension]:
    """Translate each kernel that has changed to C, and return the extension modules to build."""
    kernels = [
        Extension(
            f"penjing.kernels.{path.stem}",
            [path.as_posix()],
            extra_compile_args=FLAGS,
            define_macros=MACROS,
            py_limited_api=ABI3,
        )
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
    return cythonize(
        kernels, build_dir=BUILD, include_path=["src"], compiler_directives=directives, show_all_warnings=False
    )


setup(
    ext_modules=[] if SKIPPED else compiled_kernels(),
    options={
        "build": {"build_base": BUILD},
        "build_ext": {"parallel": os.cpu_count()},
        "bdist_wheel": {"py_limited_api": "cp311"} if ABI3 else {},
    },
)
