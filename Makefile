PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --constraint constraints.txt
DEMO := seminar1-gradient-descent --course build/demo/course
TORCH_SHEETS = $(shell grep -l 'require("torch")' sheets/*/sheet.md | cut -d / -f 2)

.PHONY: all build site demo test lint lab bench optional pins

all: site demo
	@echo
	@echo "Student notebooks    notebooks/  (make lab opens them)"
	@echo "Solution notebooks   solutions/"
	@echo "Rendered solutions   build/solutions/index.html"
	@echo "Student site         build/site/index.html"
	@echo "The simulated class  build/demo/course/, with its marks in build/demo/marks.csv"

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(INSTALL) --python $(BIN)/python --editable '.[pdf,dev]'
	touch $@

build: $(READY)
	$(BIN)/steepest build

site: build
	$(BIN)/steepest site

# The simulated class is our own code, so it may run unconfined where it must.
demo: build
	rm -rf build/demo
	$(BIN)/python -m autograder.simulate seminar1-gradient-descent build/demo/class
	$(BIN)/steepest release $(DEMO)
	$(BIN)/steepest collect $(DEMO) build/demo/class
	$(BIN)/steepest grade $(DEMO) $$($(BIN)/python -m autograder.run)
	$(BIN)/steepest export $(DEMO) -o build/demo/marks.csv

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lab: build
	$(BIN)/jupyter lab notebooks $(OPTIONS)

bench: build
	$(BIN)/python -m benchmarks.grading
	$(BIN)/python -m benchmarks.notebook_size
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.marking
	$(BIN)/python -m benchmarks.student
	$(BIN)/python -m benchmarks.similar
	$(BIN)/python -m benchmarks.follow_through

# PyTorch is large, so it gets an environment of its own.
optional: $(READY)
	$(PYTHON) -m venv build/optional
	build/optional/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[torch,dev]'
	build/optional/bin/steepest build --optional $(TORCH_SHEETS)
	build/optional/bin/pytest tests/sheets -k torch

pins: $(READY)
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header \
		--no-annotate --extra pdf --extra dev pyproject.toml --output-file constraints.txt
