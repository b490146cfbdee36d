PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
BENCH ?= engine trained acas limits preview heavy hall minute exam gradebook rush similar sync

# Real processes, a browser, or fuzzing.
JOURNEYS := tests/journeys tests/data/test_releases.py
SLOW := $(JOURNEYS) tests/access/test_schema.py
PYTEST := -n 2 --dist loadfile

.PHONY: run test test-slow test-postgres compiled check bench lock

run: .venv/runtime  ## the demo; pass flags as ARGS="--port 9000"
	@exec $(BIN)/netproof demo $(ARGS)

test: compiled
	$(BIN)/pytest $(PYTEST) $(SLOW:%=--ignore %) $(ARGS)

test-slow: compiled
	$(BIN)/pytest $(PYTEST) $(SLOW) $(ARGS)

test-postgres: compiled  ## the service's tests but the journeys again, on a PostgreSQL that it starts
	$(BIN)/python -m tests.on_postgres $(PYTEST) $(JOURNEYS:%=--ignore %) --ignore tests/engine $(ARGS)

# The tests start hundreds of processes, which may not be allowed to keep their bytecode.
compiled: .venv/development
	@$(BIN)/python -m compileall -q config courses grader engine tests

check: .venv/development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	DATABASE_URL=sqlite://:memory: $(BIN)/netproof makemigrations --check --dry-run

bench: compiled  ## all, or some: BENCH=engine
	status=0; for name in $(BENCH); do $(BIN)/python -m tests.benchmarks.$$name || status=1; done; exit $$status

lock:  ## after changing the dependencies in pyproject.toml; needs uv
	uv export --quiet --no-emit-project --no-dev -o requirements.txt
	uv export --quiet --no-emit-project --only-dev -o requirements-dev.txt

.venv/runtime: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "netproof needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	@echo "Installing into .venv; the first time takes a minute or two."
	$(PYTHON) -m venv .venv
	$(INSTALL) --require-hashes -r requirements.txt
	$(INSTALL) --no-deps --editable .
	@touch $@

.venv/development: .venv/runtime requirements-dev.txt
	$(INSTALL) --require-hashes -r requirements-dev.txt
	@touch $@
