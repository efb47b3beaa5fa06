PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: demo dev test lint

demo: $(VENV)/.core
	$(BIN)/meant train examples/bank.yml -o build/bank
	$(BIN)/meant predict build/bank "send 40 euros to Olivia tomorrow" "is there a cash machine in NYC" \
		"I think my card got stolen" "who won the match"

dev: $(VENV)/.dev

# One thread a worker: with more, idle threads spin on the core that the other worker needs.
test: dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder --durations 15

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("meant needs Python 3.11 or later. Name one: make PYTHON=python3.13")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet -e ".[dev]"
	touch $@
