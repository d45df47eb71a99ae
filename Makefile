PYTHON ?= python3
# `make test EXTRAS=all` adds torch, and with it the tests of training from scratch.
EXTRAS ?= bots,parquet,server

BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TOOLS := .venv/tools-$(EXTRAS)

.PHONY: demo test check

demo: .venv/core
	$(BIN)/unsnarl demo

test: $(TOOLS)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

check: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

$(TOOLS): .venv/core requirements-dev.txt
	$(INSTALL) --editable ".[$(EXTRAS)]" --requirement requirements-dev.txt
	touch $@
