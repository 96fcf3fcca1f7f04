PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: all test lint compile benchmarks

all: $(INSTALLED)
	$(BIN)/python -m compileall -q src
	$(BIN)/dvc repro

test: $(INSTALLED)
	$(MAKE) --no-print-directory --jobs 2 lint compile
# Many tests wait for Ray or DVC, so three keep two cores busy.
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy src stages training eval pipelines

# Or each of the tests' processes would compile the same code for itself.
compile: $(INSTALLED)
	$(BIN)/python -m compileall -q src
	$(BIN)/vectorark convert tests/cases/clip-percent.svg --to rounded --out build/compiled

# make benchmarks CORPORA=FOLDER [STOCK_BUILD=SCRIPT] [ONLY="SECTION ..."]; docs/figures.md has the commands.
benchmarks: compile
	$(BIN)/python benchmarks/quick.py $(ONLY) $(if $(CORPORA),--corpora "$(CORPORA)") $(if $(STOCK_BUILD),--stock-build "$(STOCK_BUILD)")

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[train,dev]'
# An oracle for the tests. It would bring torchvision, of which they use nothing.
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --no-deps lpips
	touch $@
