PYTHON ?= python3.11
BIN := .venv/bin
BENCH_VENV ?= .bench-venv

.PHONY: demo test test-runs test-slow lint setup docs lock bench

demo: setup
	$(BIN)/textmill demo

test: lint
	$(BIN)/pytest -n 2 --dist loadgroup -m "not runs and not slow"

# With the quick ones, since they share their trained models.
test-runs: lint $(BIN)/prism
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

test-slow: lint $(BIN)/prism
	$(BIN)/pytest -n 2 --dist loadgroup

lint: setup node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

setup: .venv/.installed

docs: setup
	$(BIN)/python docs/settings.py > docs/settings.md

# make bench DATA=folder [ONLY="name name"] [BENCH_ARGS=--help]
bench: setup $(BENCH_VENV)/.installed
	@$(BIN)/python -m benchmarks --data "$(DATA)" --peers $(BENCH_VENV) $(BENCH_ARGS) $(ONLY)

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --no-strip-extras --extra korean --extra platforms --extra pretrained --group dev pyproject.toml -o requirements.lock
	PATH="$(abspath $(BIN)):$$PATH" deploy/lock-cuda.sh

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps -r requirements.lock -e .
	touch $@

# Beam's own portable runner, of the locked release. Unoptimised, it builds sooner.
$(BIN)/prism: requirements.lock | $(BIN)/uv
	GOBIN=$(abspath $(BIN)) go install -gcflags="all=-N -l" \
		github.com/apache/beam/sdks/v2/go/cmd/prism@v$(shell sed -n 's/^apache-beam.*==\([0-9.]*\).*/\1/p' $<)

node_modules/.installed: package.json textmill/runtime/portable/package.json
	npm install --silent --ignore-scripts --no-package-lock --no-audit --no-fund
	touch $@

# PyTorch's CPU build saves gigabytes of CUDA, but a package mirror may have only the usual one.
$(BENCH_VENV)/.installed: benchmarks/requirements.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(BENCH_VENV)
	$(BIN)/uv pip install --quiet --python $(BENCH_VENV) -r $< --torch-backend cpu || \
		$(BIN)/uv pip install --quiet --python $(BENCH_VENV) -r $<
	touch $@
