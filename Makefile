PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
# uv leaves byte-compiling to the first import. With this set, every stage would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

# With make's process id, the stages end when make is killed.
PARALLEL = exec $(BIN)/python -m stages.parallel --make $$PPID
TABLE_1 = @$(if $(findstring --dry,$(ARGS)),,$(BIN)/python -m stages.show)

.PHONY: setup repro repeat rehearsal paper show test lowest lint docs bench slice gpu

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python .venv --requirement requirements.txt --editable .
	touch $@

# As `dvc repro`, with stages side by side.
repro: setup
	$(PARALLEL) $(ARGS)
	$(TABLE_1)

# Make the results in metrics/PROFILE again, from the params kept beside them.
repeat: setup
	$(PARALLEL) --repeat $(or $(PROFILE),$(error Name the results, as in: make repeat PROFILE=cpu)) --keep $(ARGS)
	$(TABLE_1)

# Whether `paper`'s identifiers learn in their first epochs.
rehearsal: CASES = $${oc.dict.keys:rehearsal.cases}
rehearsal: setup
	$(PARALLEL) -S 'rehearsal.run=$(CASES)' stages/rehearsal/dvc.yaml $(ARGS)

# The papers' tables at their own size, with Table 3 at 30% noise. Try ARGS=--dry first.
paper: setup
	$(PARALLEL) -S profile=paper -S noise=0.3 --keep $(ARGS)
	$(TABLE_1)

# This commit's experiments side by side.
show: setup
	@$(BIN)/python -m stages.experiments

test: setup
	$(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

# The library at the oldest versions that pyproject.toml allows.
lowest: setup
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct \
		--requirement pyproject.toml --extra experiments --editable .
	$(BIN)/uv pip install --quiet --python .venv/lowest --constraint requirements.txt \
		hypothesis pytest pytest-xdist
	PATH=$(CURDIR)/.venv/lowest/bin:$$PATH python -m pytest --numprocesses 2 tests/data \
		tests/saved tests/released tests/cli/test_commands.py tests/cli/test_images.py \
		tests/methods/test_details.py

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: setup
	$(BIN)/mkdocs build --quiet

bench: setup
	$(BIN)/python -m benchmarks.speed

# These two install nothing, so that they run on a cluster's node with its own Python.
slice gpu: NODE_PYTHON = $(or $(wildcard $(BIN)/python),$(PYTHON))
slice gpu: export PYTHONPATH := $(CURDIR)/src$(if $(PYTHONPATH),:$(PYTHONPATH))

# The part of `paper` that one GPU finishes in about 15 minutes.
slice:
	$(NODE_PYTHON) -m stages.slice $(WEIGHTS) $(IMAGES) $(ARGS)

gpu:
	$(NODE_PYTHON) -m pytest tests/training tests/methods tests/study/test_budget.py -k cuda
	$(NODE_PYTHON) -m benchmarks.speed --device cuda \
		$(if $(IMAGES),--weights $(WEIGHTS) --images $(IMAGES)) $(ARGS)
