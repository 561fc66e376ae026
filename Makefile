# Each target builds what it needs in .venv, from Python 3.11 or newer.

VENV ?= .venv
BIN := $(VENV)/bin
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
DATA ?= ../shared/data
ELASTICSEARCH ?= $(shell $(BIN)/python -c \
	'from tests.elasticsearch_node import NEWEST_VERSION; print(NEWEST_VERSION)')
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-elasticsearch test-relay test-opensearch-2 lint wheels docs bench kernels model constraints

# On your own documents: make demo FILES="papers/ more.jsonl"
demo: $(VENV)/.has-keyterms
	$(BIN)/keyterms demo $(FILES)

test: $(VENV)/.has-dev
	$(BIN)/python -m pytest $(ARGS)

# On a real server with TLS and logins, which Maven fetches. Another one: ELASTICSEARCH=8.19.0
test-elasticsearch: $(VENV)/.has-dev
	KEYTERMS_TEST_ELASTICSEARCH=$(ELASTICSEARCH) $(BIN)/python -m pytest -m cluster -rsfE $(ARGS)

# The tests that this server lacks the modules for, checked against Elastic's specifications.
test-relay: $(VENV)/.has-dev
	@test -d ../shared/data/es-spec || { echo "This needs ../shared/data/es-spec." >&2; exit 1; }
	KEYTERMS_TEST_RELAY=1 $(BIN)/python -m pytest -m needs_module $(ARGS)

test-opensearch-2: $(VENV)/.has-dev
	KEYTERMS_TEST_ENGINE_VERSION=2.19.1 $(BIN)/python -m pytest -m cluster $(ARGS)

lint: $(VENV)/.has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python docs/generate_commands.py --check

wheels: $(VENV)/.has-dev
	.ci/wheels $(BIN)/uv

docs: $(VENV)/.has-keyterms
	$(BIN)/python docs/generate_commands.py

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks.peers

# After a kernel is added, or called with other types.
kernels: $(VENV)/.has-dev
	KEYTERMS_TEST_WRITE_SIGNATURES=1 $(BIN)/python -m pytest tests/cli/test_compile.py

model: $(VENV)/.has-keyterms
	$(BIN)/python -m benchmarks.build_model $(DATA)
	$(BIN)/python -m benchmarks.build_label_network $(DATA)
	$(BIN)/python -m benchmarks.build_subject_model $(DATA)

# Pins the newest versions. Run it with Python 3.11, whose choices also suit the later ones.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet --editable ".[dev,bench]"
	build/pins/bin/python -m pip freeze --exclude-editable > constraints.txt

$(VENV)/.has-keyterms: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into $(VENV), which takes a minute or two the first time." >&2
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.has-%: $(VENV)/.has-keyterms
	$(INSTALL) --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Needs Python 3.11+: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
