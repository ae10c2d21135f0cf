# Each target sets up what it needs, in .venv and build/.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
NATIVE := $(shell find native -name '*.cpp' -o -name '*.h')

MODELS := camera_daemon/models

.PHONY: bundle demo test native-test sanitizer-test atom-test arm-test lint format weights network-weights cascade-weights icf-weights icf-table

demo: .venv/installed
	$(BIN)/camera-daemon demo

test: .venv/installed .venv/tools native-test
	$(BIN)/pytest --numprocesses 3 --dist loadfile  # many tests wait for servers

native-test: .venv/tools
	$(BIN)/cmake -S . -B build/native -G Ninja -DCMAKE_BUILD_TYPE=Release
	$(BIN)/cmake --build build/native
	build/native/native_tests

sanitizer-test: .venv/tools
	$(BIN)/cmake -S . -B build/sanitized -G Ninja -DSANITIZE=ON -DCMAKE_CXX_FLAGS=-O1
	$(BIN)/cmake --build build/sanitized
	build/sanitized/native_tests

# Denverton is an Atom: it has SSE4.2 and no AVX.
atom-test: native-test
	qemu-x86_64 -cpu Denverton build/native/native_tests

# Needs Debian's g++-aarch64-linux-gnu and qemu-user.
arm-test: .venv/tools
	$(BIN)/cmake -S . -B build/arm -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux \
		-DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
	$(BIN)/cmake --build build/arm
	qemu-aarch64 -L /usr/aarch64-linux-gnu build/arm/native_tests

lint: .venv/installed .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/tools
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(BIN)/clang-format -i $(NATIVE)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml CMakeLists.txt $(NATIVE) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools: requirements-dev.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

# The shipped models, from the research images in ../shared. See docs/training.md.
weights: network-weights cascade-weights icf-weights

LABELLED = $$(LC_ALL=C ls build/labelled/*/annotations.json)

build/labelled/done: | .venv/installed
	$(BIN)/pip install --quiet '--editable=.[train]' huggingface_hub safetensors
	$(BENCH_ENV)/bin/python -m tools.labelling.complete_labels ../shared build/labelled
	$(BIN)/python -m tools.labelling.add_masks ../shared build/labelled
	touch $@

cascade-weights: build/labelled/done
	$(BIN)/camera-daemon train $(LABELLED) --out $(MODELS)/person-cascade.npz

labelled = $(patsubst %,build/labelled/%/annotations.json,$(1))

icf-weights: build/labelled/done
	$(BIN)/camera-daemon train $(call labelled,inria pennfudan) --method icf --set copies=2 \
		--background $(call labelled,inria-empty voc2007 coco) --out $(MODELS)/person-icf.npz

icf-table: build/labelled/done
	$(BIN)/python -m tools.theses.icf_variants $(BENCH_ENV) build/labelled build/icf-variants --set trees=500

# Left to itself, glibc hands each step's tensors back to the kernel and faults them in again.
network-weights: export MALLOC_TRIM_THRESHOLD_ = 4000000000
network-weights: export MALLOC_MMAP_THRESHOLD_ = 1000000000
network-weights: build/labelled/done
	$(BIN)/camera-daemon train $(LABELLED) --out $(MODELS)/person-network.npz --method network --steps 48000

# All that deploy/install needs on a device with no compiler and no network.
bundle: | $(BIN)/pip
	rm -rf build/camera-daemon
	$(BIN)/pip wheel --quiet --wheel-dir build/camera-daemon/wheels '.[systemd,forward]'
	$(BIN)/pip wheel --quiet --wheel-dir build/camera-daemon/wheels 'numpy<2.4'  # for processors without SSE4.2
	cp -r deploy docs build/camera-daemon
	mkdir -p dist
	tar --owner=root --group=root --mode=go-w -czf dist/camera-daemon-bundle.tar.gz -C build camera-daemon
