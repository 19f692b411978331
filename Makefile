PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: demo test lint setup docs lock

demo: setup
	$(BIN)/textmill demo

test: lint
	$(BIN)/pytest -n 2 --dist loadgroup

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/.installed

docs: setup
	$(BIN)/python docs/settings.py > docs/settings.md

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --extra korean --extra platforms --group dev pyproject.toml -o requirements.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps -r requirements.lock -e .
	touch $@
