# Each target makes .venv first. Pass options as in: make report ARGS="--min-magnitude 4"
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: report refresh test lint schema

report refresh: .venv/.installed
	@$(BIN)/quakerate $@ $(ARGS)

# Two workers fill two cores, and the many commands that the tests start should not each compile the source.
test: export OPENBLAS_NUM_THREADS = 1
test: export PYTHONDONTWRITEBYTECODE =
test: .venv/.installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

schema: .venv/.installed-dev
	PYTHONPATH=tests $(BIN)/python -m support.schema > docs/results.schema.json

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("quakerate needs Python 3.11 or later: make PYTHON=python3.11 ..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing quakerate into .venv; the first time takes about a minute." >&2
	@$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing quakerate and its test tools into .venv." >&2
	@$(INSTALL) '.[test,lint]'
	@touch $@ .venv/.installed
