# make         set up .venv, then run every study and build the report
# make test    set up .venv, then run the tests
# make quick   the same, without those that start processes or simulate
# make lint    check style and types
# make bench   time linlab beside its peers

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt --editable

.PHONY: all test quick lint bench

all: .venv/run.installed
	$(BIN)/snakemake -j4 figures/all

test: .venv/test.installed
	$(BIN)/pytest --numprocesses auto

quick: .venv/test.installed
	$(BIN)/pytest --numprocesses auto -m "not slow"

lint: .venv/test.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: .venv/bench.installed
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("linlab needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/run.installed: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/%.installed: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@ .venv/run.installed
