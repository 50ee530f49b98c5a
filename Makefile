PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint models

demo: .venv/installed
	@$(BIN)/unbraid demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --dist=loadfile $(PYTEST_FLAGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Every shipped model, each after those that it rests on. docs/training.md describes CORPUS.
SEED ?= 0
TRAIN = $(BIN)/unbraid train --seed $(SEED) --out bot/unbraid/models --only
UBUNTU = "$(CORPUS)/ubuntu-train"
MEETINGS = "$(CORPUS)/meetings-train"
EVERYDAY = "$(CORPUS)/everyday-train" "$(CORPUS)/everyday-pool" labels/everyday-pool

models: export OMP_NUM_THREADS = 1
models: .venv/installed-dev
	$(if $(CORPUS),,$(error name the folder of labelled logs: make models CORPUS=FOLDER))
	$(TRAIN) words $(UBUNTU) $(MEETINGS)
	$(TRAIN) lsa $(UBUNTU) $(MEETINGS)
	$(TRAIN) sp_lf $(UBUNTU)
	$(TRAIN) sp_rank $(UBUNTU) $(EVERYDAY)
	$(TRAIN) blend $(MEETINGS) $(UBUNTU)
	$(TRAIN) digest $(UBUNTU) labels/ubuntu-train $(EVERYDAY)
	$(TRAIN) refiner $(UBUNTU) $(EVERYDAY)
	$(TRAIN) whole_digest $(UBUNTU) labels/ubuntu-train $(EVERYDAY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
