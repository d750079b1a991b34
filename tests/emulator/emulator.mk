# The programs that run the kernels on the CPU. docs/testing.md describes them.

# The files of gpu/kernels and tests/kernels to compile, as in KERNELS="ethash wagner", or all but those in
# WITHOUT_KERNELS. The solvers of the other files refuse to start.
ALL_KERNELS := $(basename $(notdir $(wildcard gpu/kernels/*.cu)))
KERNELS ?= $(filter-out $(WITHOUT_KERNELS),$(sort $(ALL_KERNELS) $(basename $(notdir $(wildcard tests/kernels/*.cu)))))
# Only clang has -femulated-tls, which gives the scheduler the kernels' shared variables.
EMULATOR_CLANG ?= $(firstword $(wildcard $(dir $(CC))clang) clang)

# The fibres of a launch are one thread, so ThreadSanitizer has nothing to find in them.
EMULATOR_FLAGS = -std=c++17 -I. -fPIC -fno-semantic-interposition -fno-strict-aliasing -gdwarf-4 -g1 -Wall -Wextra $(if $(WERROR),-Werror) \
	$(if $(findstring address,$(SANITIZE)),-fsanitize=address -fno-omit-frame-pointer)
EMULATED_FLAGS = -x c++ -O1 -femulated-tls -Wno-pass-failed -Wno-sign-compare -Wno-unused \
	-DBACKEND_HEADER='"tests/emulator/backend.cuh"'

emulated = $(patsubst %,$(BUILD)/obj/emulated/%.o,$(1))
EMULATOR := $(call objects,$(wildcard tests/emulator/*.cpp)) $(call emulated,gpu/runtime/card.cu)
EMULATOR += $(call emulated,$(wildcard $(KERNELS:%=gpu/kernels/%.cu)))
EMULATOR_LIBS := -l:libboost_context.a -lstdc++

$(BUILD)/adit-emulated: $(MAIN) $(EMULATOR) $(BUILD)/left-out-kernels.ld $(AMD_BACKEND) \
		$(call emulated,gpu/backends.c gpu/runtime/backend.cu) $(call objects,tests/standins/system_root.c) \
		$(BUILD)/core.a
	@$(LINK) $(EMULATOR_LIBS) $(ALL_LIBS)

$(BUILD)/kernel-tests: $(EMULATOR) $(call objects,$(wildcard tests/kernels/*.cpp)) \
	$(call emulated,tests/emulator/checks.cu $(wildcard $(KERNELS:%=tests/kernels/%.cu)))
$(BUILD)/kernel-tests: ALL_LIBS += $(EMULATOR_LIBS)

# ALGOS, SHARED_KIB and KERNEL_SECONDS narrow it; docs/testing.md says how.
.PHONY: test-kernels
test-kernels:
	@$(NEED) --install $(NEEDS) test
	@$(MAKE) $(JOBS) $(BUILD)/adit-emulated
	@python3 tests/kernels/whole.py $(addprefix --seconds=,$(KERNEL_SECONDS)) \
		$(addprefix --shared-kib=,$(SHARED_KIB)) $(BUILD)/adit-emulated $(ALGOS)

# A stand-in for AMD's OpenCL. The linker drops the host code that comes with its kernels. ASan checks them in
# adit-emulated, and would take a minute to compile them again.
ifeq ($(AMD),1)
test-programs: $(BUILD)/opencl/libOpenCL.so.1
endif
$(call emulated,tests/opencl/kernels.cu): private EMULATED_FLAGS += -ffunction-sections -fdata-sections -fno-sanitize=address
$(BUILD)/opencl/libOpenCL.so.1: $(call objects,tests/opencl/library.cpp tests/emulator/scheduler.cpp) \
		$(call emulated,tests/opencl/kernels.cu)
	@mkdir -p $(@D)
	@echo '{ global: cl*; local: *; };' >$@.map
	@$(CC) $(SANITIZER_FLAGS) -shared -Wl,--gc-sections,-z,defs,--version-script=$@.map -o $@ $^ $(EMULATOR_LIBS)

$(BUILD)/left-out-kernels.ld: FORCE
	@$(call keep,sed -n 's/^[a-zA-Z_ ]* \(solver_ops\|dag_trial\) \(\w*\) =.*/\2 = left_out_\1;/p' /dev/null \
		$(patsubst %,gpu/kernels/%.cu,$(filter-out $(KERNELS),$(ALL_KERNELS))))

$(BUILD)/obj/emulated/%.cu.o: %.cu $(BUILD)/emulator-flags
	@mkdir -p $(@D)
	@echo "emulate $<"
	@$(EMULATOR_CLANG) $(EMULATOR_FLAGS) $(EMULATED_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/emulated/%.c.o: %.c $(BUILD)/c-flags
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) $(BACKEND_DEFINES) -DADIT_CUDA -Dgpu_environment=unused_environment -MMD -MP -c -o $@ $<

$(BUILD)/obj/tests/%.cpp.o: tests/%.cpp $(BUILD)/emulator-flags
	@mkdir -p $(@D)
	@echo "c++ $<"
	@$(CC) $(EMULATOR_FLAGS) -O2 -MMD -MP -c -o $@ $<

$(BUILD)/emulator-flags: FORCE
	@$(call keep,echo '$(EMULATOR_CLANG) $(EMULATOR_FLAGS) $(EMULATED_FLAGS)')
