PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP_INSTALL = $(BIN)/pip install --quiet --constraint constraints.txt
# pip would compile every kernel on each install. The `kernels` step below compiles only those that changed.
INSTALL_EDITABLE = PENJING_SKIP_KERNELS=1 $(PIP_INSTALL) --no-build-isolation --editable
IN_PARALLEL = --numprocesses auto --dist loadgroup
PYTEST = $(BIN)/pytest $(IN_PARALLEL)
SLOW_MARKS = outside or install
KERNEL_SOURCES = $(wildcard src/penjing/kernels/*.py src/penjing/kernels/*.pxd)
# The tests that exercise the kernels. The others read tables, or print and export trees like those that these grow.
KERNEL_TESTS = $(wildcard $(addprefix tests/,kernels grow engines prune train auto edit tree oracles)) \
	$(patsubst %,tests/integration/test_%.py,build hard_inputs invariants)
LOWEST = build/lowest
# Old packages call parts of newer ones that are going away, and PySpark 4.0 leaves sockets open. Our own code is held
# to these warnings by `make test`.
LOWEST_PYTEST = $(LOWEST)/bin/pytest -W ignore::DeprecationWarning -W ignore::FutureWarning -W ignore::ResourceWarning
# The tests that reach a dependency. The others exercise the kernels and plain NumPy, or repeat these at length.
LOWEST_TESTS = $(addprefix tests/,readers tables views analysis api export engines tree/test_saving.py cli/test_cli.py \
	cli/test_cli_flags.py integration/test_reported_cases.py integration/test_released.py \
	$(patsubst %,workbench/test_workbench_%.py,setup journal server))

.PHONY: setup demo docs pages wheel test test-all test-checked test-lowest lint bench messages surface clean

# Each step of the set-up leaves an empty file in the environment, so that it runs again only when it is out of date.
$(VENV)/runtime.done: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) setuptools Cython
	$(INSTALL_EDITABLE) .
	touch $@

$(VENV)/test.done: $(VENV)/runtime.done
	$(INSTALL_EDITABLE) ".[test]"
	touch $@

$(VENV)/dev.done: $(VENV)/test.done
	$(INSTALL_EDITABLE) ".[dev]"
	touch $@

$(VENV)/docs.done $(VENV)/wheel.done: $(VENV)/%.done: $(VENV)/runtime.done
	$(INSTALL_EDITABLE) ".[$*]"
	touch $@

$(VENV)/kernels.done: $(VENV)/runtime.done setup.py $(KERNEL_SOURCES)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

# The environment is made anew, because pip would keep an installed version that a changed bound still allows.
# DuckDB 1.4 cannot read the text columns of pandas 3, which the tests give it.
$(LOWEST)/installed.done: pyproject.toml constraints.txt tools/lowest_bounds.py Makefile
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) tools/lowest_bounds.py > $(LOWEST)/constraints.txt
	PENJING_SKIP_KERNELS=1 $(LOWEST)/bin/pip install --quiet --no-compile --constraint $(LOWEST)/constraints.txt \
		--editable ".[test,spark]" "pyspark[connect]" "pandas<3"
	touch $@

setup: $(VENV)/dev.done $(VENV)/kernels.done

demo: $(VENV)/kernels.done
	mkdir -p build
	$(BIN)/penjing fit penguins -o build/penguins.json
	$(BIN)/penjing compare penguins

# The site goes to build/site. A broken link or anchor is an error.
docs: $(VENV)/docs.done
	$(BIN)/zensical build --clean --strict

# Write the parts of the manual that come from the code: the three references, and the pictures.
pages: $(VENV)/test.done $(VENV)/kernels.done
	$(BIN)/python tools/write_references.py
	$(BIN)/python tools/write_pictures.py

# The wheel goes to dist/. It is tested on each of PYTHONS, by default the oldest and the newest that are installed.
wheel: $(VENV)/wheel.done
	$(BIN)/python tools/build_wheel.py $(PYTHONS)

test: $(VENV)/test.done $(VENV)/kernels.done
	$(PYTEST) -m "not ($(SLOW_MARKS))"

test-all: test setup
	$(PYTEST) -m "$(SLOW_MARKS)"

# On a copy of the package whose kernels check every index. Two tests only repeat others' fits many times.
test-checked: $(VENV)/test.done
	PENJING_BOUNDSCHECK=1 $(BIN)/python setup.py --quiet build --build-lib build/checked/package
	PYTHONPATH=$(CURDIR)/build/checked/package PENJING_BOUNDSCHECK=1 $(PYTEST) -m "not ($(SLOW_MARKS))" $(KERNEL_TESTS) \
		-k "not pure_noise and not never_goes_the_wrong_way"

# With each dependency at its lower bound. The old narwhals remembers that it found pandas, so a test cannot hide it.
test-lowest: $(LOWEST)/installed.done $(VENV)/kernels.done
	$(LOWEST_PYTEST) $(IN_PARALLEL) -m "not ($(SLOW_MARKS))" -k "not frame_library_that_is_absent" $(LOWEST_TESTS)
	$(LOWEST_PYTEST) tests/engines/sql/test_spark_connect.py -k "every_kind or auto or answered"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(PIP_INSTALL) --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.engines)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.workbench)
	$(if $(TABLES),$(BIN)/python -m benchmarks.accuracy $(TABLES))

messages: $(VENV)/test.done $(VENV)/kernels.done
	$(BIN)/python tools/update_catalogue.py

surface: $(VENV)/test.done $(VENV)/kernels.done
	$(BIN)/python tests/support/public_surface.py

clean:
	rm -rf build dist $(VENV) src/*.egg-info src/penjing/kernels/*.so
