# The AMD back end. It is built wherever clang 19 or newer is found, and needs no part of ROCm.
AMD_CLANG ?= $(firstword $(foreach version,19 20 21 22,$(shell command -v clang++-$(version))))
AMD ?= $(if $(AMD_CLANG),1,0)
# Vega 56 and 64; Radeon VII; then RDNA 1, 2, 3 and 4.
AMD_CHIPS ?= gfx900 gfx906 gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 gfx1032 gfx1034 gfx1100 gfx1101 gfx1102 \
	gfx1200 gfx1201

# `make demo` installs the compiler on a machine that has such a card, unless AMD=0 was given.
AMD_NEEDS := $(if $(filter AMD,$(GIVEN) $(RECALLED)),,$(if $(wildcard /sys/bus/pci/drivers/amdgpu/*:*),amd))

# The rules below come before the Makefile's own.
.DEFAULT_GOAL := all

ifeq ($(AMD),1)
NEEDS += amd
export AMD_CLANG
AMD_TARGETS := $(AMD_CHIPS)
AMD_BACKEND := $(BUILD)/obj/amd/backend.o
ALL_LIBS += -lstdc++
BACKEND_DEFINES += -DADIT_AMD
BACKENDS += $(AMD_BACKEND)

# Version 4 of the code object's format is the newest that ROCm 5.0 loads. Where ROCm is installed, clang puts
# wrappers of its own before the C++ library's headers, and they fail without ROCm's; so its headers go last.
HIP_FLAGS = -x hip -std=c++17 -I. -nogpuinc -nogpulib -mcode-object-version=4 -fdeclspec -fno-strict-aliasing \
	-nobuiltininc -idirafter $(shell $(AMD_CLANG) -print-resource-dir)/include \
	-Wall -Wextra -Wno-pass-failed -Wno-sign-compare -Wno-unused $(if $(WERROR),-Werror) $(AMD_CLANG_FLAGS)
AMD_HOST_FLAGS = -std=c++17 -I. -O2 -fno-gnu-unique $(WARNINGS) $(HARDENING) $(SANITIZER_FLAGS)

AMD_SOURCES := $(wildcard gpu/kernels/*.cu gpu/runtime/*.cu)
# No sanitizer changes the kernels' objects, so a build with one may take them from another build folder.
AMD_CODE_FROM ?= $(BUILD)
AMD_OBJECTS := $(AMD_SOURCES:%=$(AMD_CODE_FROM)/obj/amd/%.o) \
	$(patsubst %,$(BUILD)/obj/amd/%.o,$(wildcard gpu/runtime/amd/*.cpp))

# The same C++ names are in the CUDA back end, so this one becomes a single object that shows only one name.
$(AMD_BACKEND): $(AMD_OBJECTS)
	@mkdir -p $(@D)
	@$(LD) -r --force-group-allocation -o $@ $^
	@objcopy --keep-global-symbol=amd_backend $@

# By default clang would not unroll SHA-512, and keep its words in memory. With this limit scrypt would take
# ten times as long to compile.
UNROLL_FLAGS_momentum := -mllvm -pragma-unroll-threshold=100000

# One chip's machine code for one file.
define AMD_CODE_RULE
$(BUILD)/obj/amd/%.cu.$(1).elf: %.cu $(BUILD)/amd-flags
	@mkdir -p $$(@D)
	@echo "hip $$< ($(1))"
	@$$(AMD_CLANG) $$(HIP_FLAGS) -O3 --offload-device-only --no-gpu-bundle-output --offload-arch=$(1) \
		$$(UNROLL_FLAGS_$$(notdir $$*)) -MMD -MP -MF $$@.d -MT $$@ -c -o $$@ $$<
endef
$(foreach chip,$(AMD_CHIPS),$(eval $(call AMD_CODE_RULE,$(chip))))
.SECONDARY: $(foreach chip,$(AMD_CHIPS),$(AMD_SOURCES:%=$(BUILD)/obj/amd/%.$(chip).elf))

# The file's host code, with all chips' machine code inside it. kernels.cpp describes the format. Each object gets
# a symbol that is named after its cuid, so no two may have the same.
$(BUILD)/obj/amd/%.cu.o: %.cu $(foreach chip,$(AMD_CHIPS),$(BUILD)/obj/amd/%.cu.$(chip).elf) $(BUILD)/amd-chips
	@for chip in $(AMD_CHIPS); do code=$(@:.o=).$$chip.elf; echo $$chip $$(wc -c <$$code); cat $$code; done >$@.code
	@echo >>$@.code
	@$(AMD_CLANG) $(HIP_FLAGS) -O1 $(HARDENING) --offload-host-only -fno-hip-new-launch-api \
		-Xclang -cuid=$* -Xclang -fcuda-include-gpubinary -Xclang $@.code -c -o $@ $<

$(BUILD)/obj/amd/%.cpp.o: %.cpp $(BUILD)/c-flags | $(BUILD)/version.h
	@mkdir -p $(@D)
	@echo "c++ $<"
	@$(CC) $(AMD_HOST_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/amd-flags: FORCE | $(BUILD)/version.h
	@$(call keep,echo '$(AMD_CLANG) $(HIP_FLAGS)')

$(BUILD)/amd-chips: FORCE
	@$(call keep,echo '$(AMD_CHIPS)')
endif
