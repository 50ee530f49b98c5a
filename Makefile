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
MODELS := words lsa sp_lf sp_rank encoder_graph refiner blend digest whole_digest
UBUNTU = "$(CORPUS)/ubuntu-train"
MEETINGS = "$(CORPUS)/meetings-train"
EVERYDAY = "$(CORPUS)/everyday-train" "$(CORPUS)/everyday-pool" labels/everyday-pool

model-words model-lsa: LOGS = $(UBUNTU) $(MEETINGS)
model-sp_lf: LOGS = $(UBUNTU)
model-sp_rank model-encoder_graph model-refiner: LOGS = $(UBUNTU) $(EVERYDAY)
model-blend: LOGS = $(MEETINGS) $(UBUNTU)
model-digest model-whole_digest: LOGS = $(UBUNTU) labels/ubuntu-train $(EVERYDAY)

models: $(MODELS:%=model-%)
model-lsa model-sp_lf model-sp_rank model-encoder_graph: model-words
model-refiner model-whole_digest: model-encoder_graph
model-blend model-digest: model-sp_rank
model-whole_digest: model-digest

model-%: .venv/installed-dev
	$(if $(CORPUS),,$(error name the folder of labelled logs: make models CORPUS=FOLDER))
	OMP_NUM_THREADS=1 $(BIN)/unbraid train --seed $(SEED) --out bot/unbraid/models --only $* $(LOGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
