# `make` builds build/adit. BUILD names another folder, so that builds with other flags can lie side by side.
BUILD ?= build
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
CUDA ?= $(if $(NVCC),1,0)
CUDA_ARCHS ?= 75 80 86 89 90 120
CFLAGS ?= -O2 -g
SANITIZE ?=

LIBRARIES := libuv jansson openssl libsodium inih libsystemd libmicrohttpd
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
ALL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD) $(WARNINGS) $(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS)
ALL_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm
NVCC_FLAGS = -std=c++17 -O3 -I. -Xcompiler -Wall,-Wextra,-fPIE --threads 2 \
	$(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	-gencode arch=compute_$(firstword $(CUDA_ARCHS)),code=compute_$(firstword $(CUDA_ARCHS))

sources = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

# Tests bring their own main and their own table of solvers.
CORE := $(call objects,$(filter-out daemon/main.c gpu/backends.c,$(call sources,config daemon gpu stratum,*.c)))
STANDINS := $(call objects,$(or $(wildcard tests/standins/*.c),gpu/backends.c))
UNIT_TESTS := $(call objects,tests/runner.c $(call sources,tests/config tests/daemon tests/gpu tests/stratum,*.c))
BACKENDS := $(call objects,gpu/backends.c)

ifeq ($(CUDA),1)
BACKENDS += $(call objects,$(wildcard gpu/cuda/*.cu))
CUDA_LIBS := -L$(dir $(realpath $(NVCC)))../lib64 -lcudart_static -lstdc++
$(BUILD)/obj/gpu/backends.c.o: CPPFLAGS += -DADIT_CUDA
endif

.PHONY: all test clean FORCE
all: $(BUILD)/adit

$(BUILD)/adit: $(call objects,daemon/main.c) $(BACKENDS) $(BUILD)/core.a
	$(CC) $(SANITIZER_FLAGS) $(LDFLAGS) -o $@ $^ $(CUDA_LIBS) $(ALL_LIBS)

$(BUILD)/adit-standin: $(call objects,daemon/main.c) $(STANDINS) $(BUILD)/core.a
	$(CC) $(SANITIZER_FLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

$(BUILD)/unit-tests: $(UNIT_TESTS) $(STANDINS) $(BUILD)/core.a
	$(CC) $(SANITIZER_FLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS) $(shell pkg-config --libs check)

# A thin archive, because members are told apart by file name alone in the ordinary kind.
$(BUILD)/core.a: $(CORE)
	@rm -f $@
	$(AR) rcsT $@ $^

$(BUILD)/obj/%.c.o: %.c | $(BUILD)/version.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(NVCC) $(NVCC_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/version.h: FORCE
	@mkdir -p $(@D)
	@printf '#define ADIT_%s "%s"\n' VERSION 0.1.0 COMMIT "$$(git describe --always 2>/dev/null || echo unknown)" >$@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

test: $(BUILD)/unit-tests
	$(BUILD)/unit-tests

clean:
	rm -rf $(BUILD)

-include $(call sources,$(BUILD)/obj,*.d)
