# The test programs, and the targets that run and lint them. The Makefile includes this.
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
ADIT_SHARED ?= $(abspath ../shared)

STANDINS := $(call objects,$(wildcard tests/standins/*.c))
# The tests of the choice among layouts bring their own table of solvers, and so are a program of their own.
LAYOUT_TESTS := $(call objects,tests/gpu/solver.c)
UNIT_TESTS := $(filter-out $(LAYOUT_TESTS), \
	$(call objects,$(call sources,tests/config tests/daemon tests/gpu tests/stratum,*.c)))
VECTOR_TESTS := $(call objects,tests/gpu/fixtures.c tests/stratum/script.c $(wildcard tests/vectors/*.c))
CHECK_LIBS = $(shell pkg-config --libs check)
TEST_ENVIRONMENT := ADIT_BUILD=$(abspath $(BUILD)) ADIT_SHARED=$(ADIT_SHARED) PYTHONDONTWRITEBYTECODE=1

.PHONY: test test-programs test-monitoring test-packages judge vectors fuzz lint tidy format

test-programs: $(addprefix $(BUILD)/,adit adit-standin adit-emulated unit-tests layout-tests kernel-tests \
	nvml/libnvidia-ml.so.1)

$(BUILD)/adit-standin: $(MAIN) $(STANDINS) $(BUILD)/core.a
	$(LINK) $(ALL_LIBS)

# Kernels that fault on purpose, for a trial of the recovery on a real GPU.
$(BUILD)/adit-faulty: $(MAIN) $(BACKENDS) $(call objects,tests/gpu_faults/out_of_bounds.cu) $(BUILD)/core.a
	$(LINK) -Wl,--wrap=cudaEventRecord $(CUDA_LIBS) $(ALL_LIBS)

$(BUILD)/unit-tests: $(UNIT_TESTS) $(STANDINS)
$(BUILD)/layout-tests: $(LAYOUT_TESTS)
$(BUILD)/vector-tests: $(VECTOR_TESTS)
$(BUILD)/%-tests: $(call objects,tests/runner.c) $(BUILD)/core.a
	@$(LINK) $(BUILD)/core.a $(ALL_LIBS) $(CHECK_LIBS)

$(BUILD)/nvml/libnvidia-ml.so.1: $(wildcard tests/nvml/*.[ch]) $(BUILD)/c-flags
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) -fPIC -shared -o $@ $(filter %.c,$^)

test:
	@$(NEED) --install $(NEEDS) test
	@$(MAKE) $(JOBS) test-programs
	@$(TEST_ENVIRONMENT) python3 tests/tally.py $(BUILD)/unit-tests $(BUILD)/layout-tests $(BUILD)/kernel-tests \
		'python3 -m unittest discover -s tests/e2e'

# The web page in Chromium, and the Grafana dashboard's queries in Prometheus.
test-monitoring:
	@$(NEED) --install $(NEEDS) test monitoring
	@$(MAKE) $(JOBS) $(addprefix $(BUILD)/,adit-standin nvml/libnvidia-ml.so.1)
	$(TEST_ENVIRONMENT) PYTHONPATH=tests/e2e python3 -m unittest discover -s tests/monitoring

test-packages:
	@$(NEED) --install $(NEEDS) test deb packages
	+$(TEST_ENVIRONMENT) PYTHONPATH=tests/e2e python3 -m unittest discover -s tests/packages

# Needs $(ADIT_SHARED)/judge.
judge: $(BUILD)/adit $(BUILD)/adit-standin
	$(TEST_ENVIRONMENT) python3 tests/judge/run.py quirks

# Needs $(ADIT_SHARED)/vectors. ALL=1 solves every set; the default leaves out most of the slow ones.
vectors: $(BUILD)/vector-tests
	$(TEST_ENVIRONMENT) $(if $(ALL),ADIT_ALL_SETS=1) CK_TIMEOUT_MULTIPLIER=30 $<

# Seeds in tests/fuzz/corpus/NAME/ and words in tests/fuzz/NAME.dict are used where they exist. What the
# fuzzer learns, and any finding, stays under $(BUILD)/fuzz/.
fuzz:
	@$(NEED) --install build fuzz
	@$(MAKE) $(JOBS) BUILD=$(BUILD)/fuzz CC=clang CUDA=0 SANITIZE=fuzzer-no-link,address,undefined \
		$(FUZZ_TARGETS:%=$(BUILD)/fuzz/fuzz-%)
	@python3 tests/tally.py $(foreach name,$(FUZZ_TARGETS),'mkdir -p $(BUILD)/fuzz/corpus/$(name) && \
		$(BUILD)/fuzz/fuzz-$(name) -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/fuzz/$(name)- $(addprefix -dict=,$(wildcard tests/fuzz/$(name).dict)) \
		$(BUILD)/fuzz/corpus/$(name) $(wildcard tests/fuzz/corpus/$(name))')

.PRECIOUS: $(BUILD)/obj/%.c.o
$(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.c.o $(STANDINS) $(BUILD)/core.a
	@$(LINK) -fsanitize=fuzzer $(ALL_LIBS)

CODE_FOLDERS := config daemon gpu stratum systemd tests .ci
C_FILES = $(call sources,$(CODE_FOLDERS),*.c)
CPP_FILES = $(call sources,$(CODE_FOLDERS),*.cpp)
FORMATTED_FILES = $(foreach suffix,c h cpp cu cuh,$(call sources,$(CODE_FOLDERS),*.$(suffix)))
PYTHON_FILES = $(call sources,$(CODE_FOLDERS),*.py)
SHELL_FILES = $(shell grep -rlIE '^\#!.*/(env )?(ba)?sh|^\# shellcheck shell=' $(wildcard $(CODE_FOLDERS)))

lint:
	@$(NEED) --install build test lint
	@$(MAKE) $(BUILD)/version.h
	@python3 tests/tally.py \
		'clang-format --dry-run --Werror $(FORMATTED_FILES)' \
		'$(CC) $(ALL_CFLAGS) -Werror -fsyntax-only $(C_FILES)' \
		'$(MAKE) $(JOBS) -k tidy' \
		'python3 tests/includes.py' \
		'python3 tests/manual.py' \
		'shellcheck -x $(SHELL_FILES)' \
		'flake8 $(PYTHON_FILES)' \
		'mypy --strict --cache-dir $(BUILD)/mypy $(wildcard tests/*.py tests/bench/*.py tests/kernels/*.py) $(filter-out tests/%,$(PYTHON_FILES))'

# `make tidy/gpu/solver.c` checks one file.
tidy: $(addprefix tidy/,$(C_FILES) $(CPP_FILES))
tidy/%.cpp: LANGUAGE_FLAGS = -std=c++17 -I.
tidy/%: $(BUILD)/version.h
	@clang-tidy --quiet $* -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics

format:
	clang-format -i $(FORMATTED_FILES)

include tests/bench/bench.mk tests/on_card/on_card.mk
