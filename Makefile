# `make` builds build/adit. BUILD names another folder, so that builds with other flags can lie side by side.
BUILD ?= build
include systemd/variables.mk
VERSION := $(shell systemd/version)
CFLAGS ?= -O2 -g
SANITIZE ?=
WERROR ?=

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
CUDA ?= $(if $(NVCC),1,0)

LIBRARIES := libuv jansson openssl libsodium libsystemd libmicrohttpd
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion $(if $(WERROR),-Werror)
# The fortified string functions would hide their arguments from a sanitizer.
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(if $(SANITIZE),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2) -ffile-prefix-map=$(CURDIR)=.
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# The folder of NVIDIA's nvml.h, without which adit cannot read the temperature of an NVIDIA card's memory.
NVML_INCLUDE ?= $(if $(CUDA_ROOT),$(firstword $(dir $(wildcard $(CUDA_ROOT)/include/nvml.h $(CUDA_ROOT)/targets/*/include/nvml.h))))
LANGUAGE_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD) $(addprefix -idirafter ,$(NVML_INCLUDE))
ALL_CFLAGS = $(LANGUAGE_FLAGS) $(WARNINGS) $(HARDENING) $(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZER_FLAGS) -pie -Wl,-z,relro,-z,now,-z,noexecstack $(LDFLAGS) -o $@ $^
ALL_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm

sources = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))
comma := ,
spaces_to_commas = $(subst $() ,$(comma),$(strip $(1)))

# Tests bring their own main and their own table of solvers.
MAIN := $(call objects,daemon/main.c)
CORE := $(call objects,$(filter-out daemon/main.c gpu/backends.c,$(call sources,config daemon gpu stratum,*.c)))
BACKENDS := $(call objects,gpu/backends.c)
NEED := systemd/debian/need-packages
NEEDS := build

ifeq ($(CUDA),1)
NEEDS += cuda
# nvcc is asked where it lies, because NVCC may be a bare name or a script that starts it.
CUDA_ROOT := $(realpath $(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/.* _HERE_=//p')/..)
CUDA_VERSION := $(shell $(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
# Those that this toolkit knows: CUDA 13 has dropped 61, and 120 came with CUDA 12.8.
CUDA_ARCHS ?= $(filter $(subst sm_,,$(shell $(NVCC) --list-gpu-code)),61 75 80 86 89 90 120)
CUDA_TARGETS := $(addprefix sm_,$(CUDA_ARCHS))
# The host compiler also reads the functions that are for both sides, and does not know `#pragma unroll`.
NVCC_FLAGS := -std=c++17 -O3 -I. --threads 2 -Wno-deprecated-gpu-targets -Xptxas --warn-on-spills \
	-Xcompiler $(call spaces_to_commas,-Wall -Wextra -Wno-unknown-pragmas $(HARDENING)) $(if $(WERROR),-Werror all-warnings) \
	$(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	-gencode arch=compute_$(firstword $(CUDA_ARCHS)),code=compute_$(firstword $(CUDA_ARCHS))
CUDA_LIBS := $(addprefix -L,$(wildcard $(CUDA_ROOT)/targets/*/lib $(CUDA_ROOT)/lib64)) -lcudart_static -lstdc++
BACKENDS += $(call objects,$(call sources,gpu,*.cu))
BACKEND_DEFINES := -DADIT_CUDA
endif
include gpu/runtime/amd/amd.mk
$(call objects,gpu/backends.c): DEFINES := $(BACKEND_DEFINES)

.PHONY: all demo bench clean FORCE
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory
# Targets that install packages go on in a second make, which uses every core unless -j was given.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

all: $(BUILD)/adit

$(BUILD)/adit: $(MAIN) $(BACKENDS) $(BUILD)/core.a
	$(LINK) $(CUDA_LIBS) $(ALL_LIBS)

# A thin archive, because members are told apart by file name alone in the ordinary kind.
$(BUILD)/core.a: $(CORE)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/obj/%.c.o: %.c $(BUILD)/c-flags | $(BUILD)/version.h
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(ALL_CFLAGS) $(DEFINES) -MMD -MP -c -o $@ $<

# The assembler puts the web page into this object, and the compiler's list of dependencies misses that.
$(call objects,daemon/status/routes.c): $(wildcard daemon/status/web/*)

$(BUILD)/obj/%.cu.o: %.cu $(BUILD)/nvcc-flags | $(BUILD)/version.h
	@mkdir -p $(@D)
	@echo "nvcc $< ($(CUDA_TARGETS))"
	@$(NVCC) $(NVCC_FLAGS) -MMD -MP -c -o $@ $<

# These files change only when their text does, so that other flags or another commit rebuild what they touch.
keep = mkdir -p $(@D) && $(1) >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

$(BUILD)/c-flags: FORCE
	@$(call keep,echo '$(CC) $(ALL_CFLAGS) $(LDFLAGS) CUDA=$(CUDA) AMD=$(AMD)')

$(BUILD)/nvcc-flags: FORCE
	@$(call keep,echo '$(CUDA_ROOT) $(CUDA_VERSION) $(NVCC_FLAGS)')

# Every object waits for this, so it is also where a missing package stops the build.
$(BUILD)/version.h: FORCE
	@$(remember_variables)
	@$(NEED) $(NEEDS)
	@$(call keep,printf '#define ADIT_%s "%s"\n' VERSION $(VERSION) \
		COMMIT "$$(systemd/version --commit)" \
		CUDA_VERSION '$(or $(CUDA_VERSION),none)' CUDA_ARCHS '$(or $(CUDA_TARGETS),none)' \
		AMD_CHIPS '$(or $(AMD_TARGETS),none)')

demo:
	@$(NEED) --install $(NEEDS) $(AMD_NEEDS)
	@$(MAKE) $(JOBS) all
	$(BUILD)/adit demo

bench: $(BUILD)/adit
	ADIT_BUILD=$(abspath $(BUILD)) python3 tests/bench/run.py

clean:
	rm -rf $(BUILD)

include gpu/kernels/ptx/ptx.mk systemd/packaging.mk tests/tests.mk tests/emulator/emulator.mk
-include $(call sources,$(BUILD)/obj,*.d)
