# Everything is installed inside this folder: uv in .tools, unless you have it, and the packages in .venv.
PYTHON ?= python3
UV := $(shell command -v uv || echo .tools/bin/uv)
SYNC = $(UV) sync --locked --inexact </dev/null

.PHONY: run test lint wheel dev

run: $(UV)
	@$(SYNC) --no-default-groups
	@.venv/bin/keptword chat --world mill $(ARGS)

dev: $(UV)
	@$(SYNC) --all-extras

test: dev
	.venv/bin/pytest $(ARGS)

lint: dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

# Builds the wheel, and tries it in an environment of its own, with the locked versions and no extras.
wheel: dev
	@set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(UV) build --quiet --wheel --python .venv --out-dir "$$scratch"; \
	$(UV) export --quiet --locked --no-default-groups --no-emit-project --no-hashes -o "$$scratch/locked.txt"; \
	$(UV) venv --quiet --python .venv "$$scratch/env"; \
	$(UV) pip install --quiet --python "$$scratch/env" --constraints "$$scratch/locked.txt" "$$scratch"/*.whl; \
	"$$scratch/env/bin/python" -I .ci/check_wheel.py

.tools/bin/uv:
	@$(PYTHON) .ci/get_uv.py .tools </dev/null >&2
