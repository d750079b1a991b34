# The tests that need a real NVIDIA card, and so never run by themselves. docs/testing.md describes them.
$(BUILD)/card-tests: $(BACKENDS) \
	$(call objects,tests/gpu/fixtures.c tests/vectors/vectors.c $(wildcard tests/on_card/*.c))
$(BUILD)/card-tests: ALL_LIBS += -Wl,--wrap=cudaLaunchKernel $(CUDA_LIBS)
