PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint lock

setup: .venv/installed
	@sh scripts/install-pango.sh $(BIN)/python

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/cvaudit demo demo

test: setup
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile --quiet

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Pins one set of versions that serves every supported Python and system.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate --output-file constraints.txt pyproject.toml
