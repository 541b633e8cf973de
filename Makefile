# Each target sets up what it needs, in virtual environments inside this folder.
PYTHON ?= python3
VENV ?= .venv
MODEL_VENV ?= .venv-model
FIREFOX_VENV ?= .venv-firefox
# The release that the Pulpie engine is tested with. For a small download on Linux, point
# PIP_EXTRA_INDEX_URL at PyTorch's CPU builds.
TORCH ?= torch==2.13.0
# Playwright 1.66 cannot start Firefox 153 ESR.
FIREFOX_PLAYWRIGHT ?= playwright==1.61.0

SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := $(VENV)/$(SCRIPTS)
MODEL_BIN := $(MODEL_VENV)/$(SCRIPTS)
FIREFOX_BIN := $(FIREFOX_VENV)/$(SCRIPTS)
# By way of the environment, so that the shell never reads a URL's & or a query's quotes.
export URL QUERY

.PHONY: help demo test test-model test-firefox test-install lint docs bench

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1: /p' Makefile

demo: $(VENV)/.ready ## Crawl and search the example site, or URL=... [QUERY=...]
	@$(BIN)/python examples/demo.py

test: $(VENV)/.ready ## Run the tests that need no torch
	$(BIN)/python -m pytest -m "not model" -n auto --dist loadgroup $(PYTEST_ARGS)

test-model: $(MODEL_VENV)/.ready ## Run the tests of the Pulpie engine
	$(MODEL_BIN)/python -m pytest -m model $(PYTEST_ARGS)

test-firefox: $(FIREFOX_VENV)/.ready ## Run the web page's tests in the Firefox on the PATH
	CI=true TEST_BROWSER=firefox $(FIREFOX_BIN)/python -m pytest tests/server/test_web_page.py $(PYTEST_ARGS)

test-install: $(VENV)/.ready ## Install the wheel elsewhere and use it; more with ARGS=--every-way
	$(BIN)/python -m scripts.try_install $(ARGS)

lint: $(VENV)/.ready ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 -p pulpie_cli -p mcp_adapter
	$(BIN)/lint-imports

docs: $(VENV)/.ready ## Regenerate man/, completions/ and docs' reference tables and the interface record
	$(BIN)/python -m scripts.reference

bench: $(VENV)/.ready ## Measure quality and speed beside other tools; needs DATA=folder
	$(if $(DATA),,$(error Name the folder of evaluation data: make bench DATA=path))
	$(BIN)/python bench/extraction.py "$(DATA)"

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

$(MODEL_VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(MODEL_VENV)
	$(MODEL_BIN)/python -m pip install --quiet "$(TORCH)"
	$(MODEL_BIN)/python -m pip install --quiet --editable ".[dev,model]"
	touch $@

$(FIREFOX_VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(FIREFOX_VENV)
	$(FIREFOX_BIN)/python -m pip install --quiet --editable ".[dev]" "$(FIREFOX_PLAYWRIGHT)"
	touch $@
