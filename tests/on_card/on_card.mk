# The tests that need a real NVIDIA card, and so never run by themselves. docs/testing.md describes them.
# Some of the emulator's suites come along, because their small tables suit compute-sanitizer.
CARD_TESTS := $(call objects,tests/gpu/fixtures.c tests/vectors/vectors.c $(wildcard tests/on_card/*.c)) \
	$(call objects,tests/kernels/against_host.cpp emulated/tests/kernels/kawpow.cu emulated/tests/kernels/autolykos.cu)
CARD_TESTS += $(call objects,tests/kernels/wagner.cu)

$(BUILD)/card-tests: $(CARD_TESTS) $(BACKENDS)
$(BUILD)/card-tests: ALL_LIBS += -Wl,--wrap=cudaLaunchKernel $(CUDA_LIBS)

# The small variants of the tests have no need of speed.
$(call objects,tests/kernels/wagner.cu): private NVCC_FLAGS := $(subst -Xptxas --warn-on-spills,,$(NVCC_FLAGS))
