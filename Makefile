PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP_INSTALL = $(BIN)/pip install --quiet --constraint constraints.txt
# pip would compile every kernel on each install. The `kernels` step below compiles only those that changed.
INSTALL_EDITABLE = PENJING_SKIP_KERNELS=1 $(PIP_INSTALL) --no-build-isolation --editable
PYTEST = $(BIN)/pytest --numprocesses auto --dist loadgroup
SLOW_MARKS = outside or install
KERNEL_SOURCES = $(wildcard src/penjing/kernels/*.py src/penjing/kernels/*.pxd)
# The tests that exercise the kernels. The others read tables, or print and export trees like those that these grow.
KERNEL_TESTS = $(wildcard $(addprefix tests/,kernels grow engines prune train auto edit tree oracles)) \
	$(patsubst %,tests/integration/test_%.py,build hard_inputs invariants)

.PHONY: setup demo test test-all test-checked lint bench messages surface clean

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

$(VENV)/kernels.done: $(VENV)/runtime.done setup.py $(KERNEL_SOURCES)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

setup: $(VENV)/dev.done $(VENV)/kernels.done

demo: $(VENV)/kernels.done
	mkdir -p build
	$(BIN)/penjing fit penguins -o build/penguins.json
	$(BIN)/penjing compare penguins

test: $(VENV)/test.done $(VENV)/kernels.done
	$(PYTEST) -m "not ($(SLOW_MARKS))"

test-all: test setup
	$(PYTEST) -m "$(SLOW_MARKS)"

# On a copy of the package whose kernels check every index.
test-checked: $(VENV)/test.done
	PENJING_BOUNDSCHECK=1 $(BIN)/python setup.py --quiet build --build-lib build/checked/package
	PYTHONPATH=$(CURDIR)/build/checked/package PENJING_BOUNDSCHECK=1 $(PYTEST) -m "not ($(SLOW_MARKS))" $(KERNEL_TESTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(PIP_INSTALL) --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.engines)
	$(if $(TABLES),$(BIN)/python -m benchmarks.accuracy $(TABLES))

messages: $(VENV)/test.done $(VENV)/kernels.done
	$(BIN)/python tools/update_catalogue.py

surface: $(VENV)/test.done $(VENV)/kernels.done
	$(BIN)/python tests/support/public_surface.py

clean:
	rm -rf build dist $(VENV) src/*.egg-info src/penjing/kernels/*.so
