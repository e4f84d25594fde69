# Needs only Python 3.11+ and make. Without uv on the PATH, a copy is installed in .uv/.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
RUN := $(UV) run --locked

.PHONY: run test test-install lint format schema

run: | $(UV)
	$(RUN) --no-dev handrail demo $(ARGS)

test: | $(UV)
	$(RUN) pytest $(ARGS)

test-install: | $(UV)
	.ci/test-install $(UV)

lint: | $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

format: | $(UV)
	$(RUN) ruff format .
	$(RUN) ruff check --fix .

schema: | $(UV)
	$(RUN) python -m handrail.policy.schema > policies/policy.schema.json

# Debian's Python may lack either venv or pip, so try both.
.uv/bin/uv:
	($(PYTHON) -m venv .uv && .uv/bin/python -m pip install --quiet uv) \
		|| $(PYTHON) -m pip install --quiet --upgrade --target .uv uv
