# Needs only Python 3.14, a C++20 compiler and make. Each target has its own environment.
PYTHON ?= python$(shell cat .python-version)
DEV := .venv-dev/bin
CPP_FILES := $(shell find cpp benchmarks examples -name '*.cpp' -o -name '*.hpp')
# The bindings are checked as they are compiled: joined into a few files.
TIDIED := $(filter-out cpp/bindings/%,$(filter %.cpp,$(CPP_FILES)))
JOINED = $(wildcard build/dev/CMakeFiles/_core.dir/Unity/*.cxx)
BUILD_REQUIRES := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")
SECONDS ?= 60
export PATH := $(CURDIR)/$(DEV):$(PATH)
# pip is told not to compile PyTorch and the rest, so the few modules in use must keep their bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo develop test lint types tidy format test-full test-address test-thread fuzz wheel bench bench-cpp bench-paths bench-fuzzy bbob clean

demo: .venv/bin/pip
	.venv/bin/pip install --quiet .
	.venv/bin/iterata chart henon --over a=0:1.5:1000 --over b=-0.5:0.5:1000 -o henon.png
	@echo "The chart is in henon.png"

# An editable install whose build folder also holds the C++ tests.
develop: .venv-dev/ready
	$(DEV)/pip install --quiet --no-compile --no-build-isolation --editable ".[dev]" \
		--config-settings=build-dir=build/dev \
		--config-settings=cmake.define.ITERATA_TESTS=ON \
		--config-settings=cmake.define.ITERATA_WARNINGS=ON \
		--config-settings=cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON

test: lint build/numba
	build/dev/iterata_tests
	PYTHONPATH=build/numba $(DEV)/pytest --quiet tests/test_tracing_arrays.py
	OMP_NUM_THREADS=1 ITERATA_BUILD=$(CURDIR)/build/dev $(DEV)/pytest --quiet -n 2

# numba holds NumPy back, so it stays out of the environment of the other tests.
build/numba: | .venv-dev/ready
	$(DEV)/pip install --quiet --no-compile --target $@ numba

lint: develop
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	@$(DEV)/clang-format --dry-run --Werror $(CPP_FILES)
	@$(MAKE) --no-print-directory -j $$(getconf _NPROCESSORS_ONLN) types tidy

types:
	$(DEV)/mypy

tidy: $(JOINED:=.tidy) $(TIDIED:=.tidy)

%.tidy:
	@$(DEV)/clang-tidy -p build/dev --quiet $*

format: develop
	$(DEV)/ruff format .
	@$(DEV)/clang-format -i $(CPP_FILES)

# Also needs clang++, and both compilers' sanitizer libraries.
test-full: test test-address test-thread

test-address test-thread: test-%: build/%/build.ninja
	$(DEV)/cmake --build build/$*
	build/$*/iterata/iterata_tests
	build/$*/simulator

fuzz: build/address/build.ninja
	$(DEV)/cmake --build build/address --target fuzz_equations
	mkdir -p build/corpus && split -l 1 cpp/tests/fuzz/seeds.txt build/corpus/seed-
	build/address/fuzz_equations build/corpus -max_total_time=$(SECONDS) -max_len=400 -timeout=10 \
		-artifact_prefix=build/

build/address/build.ninja: SANITIZE = address,undefined -DCMAKE_CXX_COMPILER=clang++ -DFUZZ=ON
build/thread/build.ninja: SANITIZE = thread -DFETCH=ON
build/%/build.ninja: | .venv-dev/ready
	$(DEV)/cmake -S cpp/tests/embedded -B $(@D) -G Ninja -DSANITIZE=$(SANITIZE) \
		-DCMAKE_PREFIX_PATH="$$($(DEV)/python -c 'import site; print(site.getsitepackages()[0])')"

# Builds dist/, and tries the wheel, the sdist and a git URL outside the checkout. Needs ccache and qemu-user.
wheel:
	$(PYTHON) packaging/check.py

bench: .venv-bench/bin/pip
	.venv-bench/bin/pip install --quiet . --requirement benchmarks/requirements.txt
	.venv-bench/bin/pytest benchmarks --quiet --benchmark-quiet
	$(MAKE) bench-paths

bench-cpp: develop
	$(DEV)/cmake --build build/dev --target iterata_benchmark
	build/dev/iterata_benchmark sweeps

bench-paths: develop
	$(DEV)/cmake --build build/dev --target iterata_benchmark
	$(DEV)/python benchmarks/every_path.py --cpp build/dev/iterata_benchmark $(if $(AGAINST),--against $(AGAINST))

# mealpy's pins clash with the other peers', so it has its own environment.
bbob: .venv-bench/bin/pip .venv-mealpy/bin/pip
	.venv-bench/bin/pip install --quiet . --requirement benchmarks/requirements.txt
	.venv-mealpy/bin/pip install --quiet --requirement benchmarks/requirements-mealpy.txt
	.venv-bench/bin/python benchmarks/bbob.py run
	.venv-mealpy/bin/python benchmarks/bbob.py run mealpy_lshade
	.venv-bench/bin/python benchmarks/bbob.py report

# These peers pin old versions of NumPy and pandas, which they do not need.
bench-fuzzy: .venv-fuzzy/bin/pip
	.venv-fuzzy/bin/pip install --quiet . permetrics pytest pytest-benchmark requests torch tqdm
	.venv-fuzzy/bin/pip install --quiet --no-deps --requirement benchmarks/requirements-fuzzy.txt
	.venv-fuzzy/bin/pytest benchmarks/test_sugeno.py --quiet --benchmark-quiet -s

clean:
	rm -rf build dist .venv .venv-dev .venv-bench .venv-fuzzy .venv-mealpy

.venv-dev/ready: pyproject.toml | .venv-dev/bin/pip
	$(DEV)/python -c '$(BUILD_REQUIRES)' | $(DEV)/pip install --quiet --no-compile cmake ninja --requirement /dev/stdin
	touch $@

%/bin/pip:
	$(PYTHON) -m venv $*
