PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/nerclust demo -o demo

# Idle threads of OpenBLAS spin. Work stealing keeps a file's tests, and so its fixtures, together.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable '.[dev]'
	touch $@ .venv/installed
