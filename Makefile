PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
KERNELS = $(wildcard src/penjing/kernels/*.py src/penjing/kernels/*.pxd)
# These spell or wrap trees that other tests grow, so checking their indices would only cost time.
NO_NEW_KERNEL_CALLS = $(patsubst %,--ignore-glob='tests/test_%*',cli doc estimators guide export picture report rules reasons)

.PHONY: setup demo test test-checked lint bench clean

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt setuptools Cython
	$(BIN)/pip install --quiet --constraint constraints.txt --no-build-isolation --editable ".[dev]"
	touch $@

$(VENV)/compiled: $(VENV)/installed setup.py $(KERNELS)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

setup: $(VENV)/compiled

demo: setup
	mkdir -p build
	$(BIN)/penjing fit penguins -o build/penguins.json
	$(BIN)/penjing compare penguins

test: setup
	$(BIN)/pytest --numprocesses auto --dist loadgroup

# Most of the same tests, on a copy of the package whose kernels check every index.
test-checked: setup
	PENJING_BOUNDSCHECK=1 $(BIN)/python setup.py --quiet build --build-lib build/checked/package
	PYTHONPATH=$(CURDIR)/build/checked/package PENJING_BOUNDSCHECK=1 $(BIN)/pytest --numprocesses auto -m "not install and not outside" $(NO_NEW_KERNEL_CALLS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.accuracy && $(BIN)/python -m benchmarks.engines)

clean:
	rm -rf build dist $(VENV) src/*.egg-info src/penjing/kernels/*.so
