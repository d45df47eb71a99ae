PYTHON ?= python3
# `make test EXTRAS=all` adds torch and Dask, and with them the tests that need those.
EXTRAS ?= bots,parquet,server

BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# Python compiles the few modules that are used, as they are used, far sooner than pip does all.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test check

demo: .venv/core
	$(BIN)/unsnarl demo

test: .venv/tools-$(EXTRAS)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# mypy reads the types of every optional dependency.
check: .venv/tools-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable .
	touch $@

.venv/tools-%: pyproject.toml constraints.txt requirements-dev.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable ".[$*]" --requirement requirements-dev.txt
	touch .venv/core $@
