PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: setup repro show test lint bench gpu

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

repro: setup
	$(BIN)/dvc repro

# Without a column for every dependency and param.
show: setup
	$(BIN)/dvc exp show --drop '.*' --keep '^(Experiment|noise|seed|profile.name)$$|worst_group'

test: setup
	$(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m benchmarks.speed

gpu: setup
	$(BIN)/python -m pytest tests/training tests/methods -k cuda
	$(BIN)/python -m benchmarks.speed --device cuda
