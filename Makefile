# Everything is installed inside this folder: uv in .tools, unless you have it, and the packages in .venv.
PYTHON ?= python3
UV := $(shell command -v uv || echo .tools/bin/uv)
SYNC = $(UV) sync --locked --inexact </dev/null

.PHONY: run test lint

run: $(UV)
	@$(SYNC) --no-default-groups
	@.venv/bin/keptword chat --world mill $(ARGS)

test: $(UV)
	@$(SYNC) --all-extras
	.venv/bin/pytest $(ARGS)

lint: $(UV)
	@$(SYNC) --all-extras
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

.tools/bin/uv:
	@$(PYTHON) .ci/get_uv.py .tools </dev/null >&2
