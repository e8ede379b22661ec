# Every target makes the environment that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
BENCHMARKS ?= costs clocks scale sandbox environments

.PHONY: demo test lint fuzz soak crowd tables bench publishing simulate tuning strength komi balance openings weights

demo: .venv/base
	$(BIN)/touchline match greedy random --game edaraz --boards
	$(BIN)/touchline match greedy random --game belt --boards

test: .venv/dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal --quiet

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The longer runs behind the manual's figures.

fuzz: .venv/dev
	HYPOTHESIS_PROFILE=long $(BIN)/pytest --numprocesses auto --timeout 0 $(wildcard tests/*/test_fuzz.py)

soak crowd tables publishing tuning: .venv/dev
	$(BIN)/python -m tests.benchmarks.$@

bench: .venv/dev
	@missed=0; for each in $(BENCHMARKS); do \
		$(BIN)/python -m tests.benchmarks.$$each || missed=1; \
	done; exit $$missed

simulate: .venv/dev
	$(BIN)/python tests/benchmarks/simulations.py

strength komi balance openings: .venv/dev
	$(BIN)/python -m tests.studies.$@

weights: .venv/dev
	$(BIN)/python -m tests.studies.training.edaraz
	$(BIN)/python -m tests.studies.training.belt

.venv/base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Touchline needs Python 3.11 or later; name one with make PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/dev: .venv/base
	$(INSTALL) --editable '.[dev]'
	touch $@
