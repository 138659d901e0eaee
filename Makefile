PYTHON ?= python3
PROFILE ?= demo
BIN := .venv/bin

.PHONY: book test test-all lint setup

book: setup
	$(BIN)/haid run --profile $(PROFILE)
	$(BIN)/jupyter-book build . --all --warningiserror --quiet
	@echo "The book is at $(CURDIR)/_build/html/index.html"

test: setup
	$(BIN)/pytest -q -m "not slow"

test-all: setup
	@sh scripts/ensure.sh chromium $(BIN)/python
	@test -e _build/html/index.html || $(MAKE) book
	$(BIN)/pytest -q

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: .venv/installed
	@sh scripts/ensure.sh cairo $(BIN)/python

.venv/installed: pyproject.toml
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv .venv
	@$(BIN)/python scripts/check_python.py
	$(BIN)/python -m pip install --editable ".[study,dev]"
	touch $@
