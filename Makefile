# Every target makes its own virtual environment, and rebuilds when a source has changed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install -q --no-compile
PYTEST := $(BIN)/pytest -n auto --dist worksteal
# Packages are installed without bytecode, so each process of the tests would compile them again.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(abspath $(BIN)):$(PATH)

CYTHON := $(wildcard fast/*.p[xy][dx] fast/*/*.p[xy][dx])
COMPILED := setup.py pyproject.toml $(CYTHON) $(wildcard fast/kernels/*)
DEV := $(VENV)/with-dev $(VENV)/built
TEST := $(VENV)/with-test $(VENV)/built
BENCH := $(VENV)/with-bench $(VENV)/built

.PHONY: run test test-compilers test-quick lint lint-workflow docs dist cross-compile test-wine \
        test-wheel test-cases test-checked test-avx512 test-long coverage mutate gallery \
        fuzz cross vectors bench bench-scaling bench-smallest bench-check bench-release \
        bench-history bench-gate clean
.NOTPARALLEL:

run: $(VENV)/built
	$(BIN)/squareone solve examples/boards.txt

test: $(TEST)
	$(PYTEST) -m 'not compilers'

# The tests that run a C compiler, Java or Numba, and those of the gallery of whole programs.
test-compilers: $(TEST)
	$(PYTEST) -m compilers

# Under 30 seconds: fewer generated examples, and none of the slow tests.
test-quick: $(TEST)
	$(PYTEST) -q -m 'not programs and not heavy and not slow' --hypothesis-profile glance

# The last three tools need the folders as an install has them.
SHAPE := build/shape
lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(CYTHON) src/squareone/include/*.pxd examples/cython/*.pyx
	rm -rf $(SHAPE) && mkdir -p $(SHAPE) && cp -Rp src/squareone $(SHAPE)
	cp -Rp reference fast $(SHAPE)/squareone
	$(BIN)/mypy --strict
	MYPYPATH=$(SHAPE) $(BIN)/stubtest --concise --allowlist tools/stubtest_allowed.txt squareone.fast
	PYTHONPATH=$(SHAPE) $(BIN)/lint-imports --no-cache --no-logo

# Needs actionlint.
lint-workflow:
	actionlint

# The site, in build/site. A broken link is an error.
docs: $(VENV)/with-docs $(VENV)/built
	$(BIN)/sphinx-build -q -E -W --keep-going -c docs -d build/doctrees . build/site

dist: $(VENV)/with-dist
	bash tools/dist.sh $(abspath $(BIN))/python $(CURDIR)/dist

cross-compile: $(VENV)/with-dist
	$(INSTALL) ziglang
	bash tools/cross_compile.sh $(abspath $(BIN))/python

# The tests on Windows' Python, under Wine. Needs wine, wine64 and micromamba.
# Left out are those that need other programs, and Dask, which waits for ever for Wine's clock to
# tick as coarsely as that of Windows.
WINE_TESTS ?= --hypothesis-profile glance -m 'not compilers and not heavy' \
    -k 'not (cluster or scheduler or test_docs or test_graph or test_notebook)'
test-wine: $(VENV)/with-dist
	$(INSTALL) ziglang
	bash tools/wine.sh $(abspath $(BIN))/python $(WINE_TESTS)

# Installs as users do, and runs the examples for compiled code against the wheel.
test-wheel: $(DEV)
	bash tools/check_installs.sh $(abspath $(BIN))/python

# Solves each inputNN.txt under CASES against its outputNN.txt, and CASES/chains, decisions and rates.
CASES ?= ../shared/cases
test-cases: $(DEV)
	test ! -d $(CASES)/chains || $(BIN)/python -m tools.check_chains $(CASES)/chains
	test ! -d $(CASES)/decisions || $(BIN)/python -m tools.check_decisions $(CASES)/decisions
	test ! -d $(CASES)/rates || $(BIN)/python -m tools.check_rates $(CASES)/rates
	@set -e; inputs=$$(find $(CASES) -name 'input*.txt' | sort); test -n "$$inputs"; \
	for input in $$inputs; do for backend in fast reference; do \
	    $(BIN)/squareone solve --backend $$backend $$input > $(VENV)/answers; \
	    diff --strip-trailing-cr $(VENV)/answers $${input%input*}output$${input##*input}; \
	done; echo "$$input: right"; done

# The tests on a build with bounds checks, AddressSanitizer and UBSan. Needs GCC on Linux.
test-checked: $(DEV)
	SQUAREONE_CHECKED=1 $(INSTALL) --no-deps --no-build-isolation --upgrade \
	    --target build/checked/site .
	SQUAREONE_CHECKED=1 PYTHONPATH=$(CURDIR)/build/checked/site PYTHONMALLOC=malloc \
	    LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	    ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0 \
	    $(PYTEST) --capture=sys -m 'not programs and not heavy'

# The tests of the AVX-512 path on a CPU without it. Needs SIMDe's headers (libsimde-dev).
test-avx512: $(DEV)
	CFLAGS="-O1 -w -Wno-psabi -DEMULATE_AVX512 -I$(CURDIR)/tools/emulated" \
	    python setup.py -q build --force --build-temp build/emulated --build-lib build/emulated/site
	PYTHONPATH=$(CURDIR)/build/emulated/site SQUAREONE_SIMD=avx512 $(PYTEST) -q -m 'not programs' \
	    tests/games tests/chain tests/simulation

test-long: $(DEV)
	$(PYTEST) -m hypothesis --hypothesis-profile long --hypothesis-show-statistics

# The lines of fast/ that the tests do not run. Needs GCC's gcov.
TESTS ?= -n auto --dist worksteal
coverage: $(DEV)
	$(BIN)/python tools/line_coverage.py $(TESTS)

mutate: $(DEV)
	$(BIN)/python tools/mutate.py

# Runs the checker on every right and faulty program in tests/gallery, with each seed.
SEEDS ?= 1 2 3
gallery: $(DEV)
	$(BIN)/python -m tools.gallery --seeds $(SEEDS)

FUZZ_SECONDS ?= 600
fuzz: $(DEV)
	$(INSTALL) atheris
	bash tools/fuzz.sh $(abspath $(BIN))/python $(FUZZ_SECONDS)

# The check values of docs/stream.md on another CPU. Needs gcc-$(ARCH)-linux-gnu and qemu-user.
ARCH ?= aarch64
cross:
	mkdir -p build
	$(ARCH)-linux-gnu-gcc -O3 -static -Ifast/kernels tools/check_kernels.c fast/kernels/*.c \
	    -lm -o build/check-$(ARCH)
	qemu-$(ARCH) build/check-$(ARCH)

vectors: $(VENV)/built
	$(BIN)/python tools/vectors.py > $(VENV)/vectors.json
	cp $(VENV)/vectors.json src/squareone/vectors.json
	mv $(VENV)/vectors.json docs/vectors.json

# BENCH_TESTS picks files or jobs, such as BENCH_TESTS='bench/test_chain.py -k dense'.
BENCH_TESTS ?= bench
bench: $(BENCH)
	mkdir -p build
	$(BIN)/pytest -q $(BENCH_TESTS) --benchmark-quiet --benchmark-json build/bench.json
	$(BIN)/python -m bench.report build/bench.json

bench-scaling: $(BENCH)
	$(BIN)/pytest -q -s $(BENCH_TESTS) -m scaling

# Each benchmark once, untimed, at its smallest point.
bench-smallest: $(BENCH)
	$(BIN)/pytest -q $(BENCH_TESTS) -m '' --smallest --benchmark-disable

# Fails if this tree is slower than the revision BASE, by default the last release.
bench-check: $(BENCH)
	$(BIN)/python -m bench.gate --base '$(BASE)' --jobs "$(JOBS)"

# Adds this release's figures to bench/releases.json, for you to commit.
bench-release: $(BENCH)
	$(BIN)/python -m bench.gate --record

bench-history: $(BENCH)
	$(BIN)/python -m bench.releases build/history.png

# How often our gate is right, and that of `squareone bench`.
TRIALS ?= 10
bench-gate: $(BENCH)
	$(BIN)/python -m bench.trials ours $(TRIALS)
	$(BIN)/python -m bench.trials users $(TRIALS)

clean:
	rm -rf $(VENV) build dist fast/*.so fast/*/*.so src/*.egg-info

# Older pips write a launcher that imports `re`, which adds 6 ms to every command.
$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --upgrade pip

$(VENV)/built: $(COMPILED) | $(BIN)/pip
	PYTHONWARNINGS=ignore:Editable $(INSTALL) -e .
	@touch $@

# The package is installed once for all the extras, as each install compiles it.
$(VENV)/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python tools/requirements.py $* > $@.txt
	$(INSTALL) -r $@.txt
	@touch $@
