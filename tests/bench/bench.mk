# The programs that tests/bench/cards.py times: adit with small_card.cu linked in. All run on an H100, but the
# bucket solvers of adit-turing and adit-ampere take the code paths of those generations.
SMALL_CARD_WRAPS := cudaSetDevice cudaLaunchKernel cudaGraphAddKernelNode cudaGraphLaunch \
	cudaGraphExecKernelNodeSetParams cudaOccupancyMaxActiveBlocksPerMultiprocessor \
	cudaGetDeviceProperties cudaGetDeviceProperties_v2
SMALL_CARD_KERNELS := $(addprefix gpu/kernels/,beamhash3.cu equihash.cu momentum.cu)
SMALL_CARD_PARTS = $(MAIN) $(call objects,tests/bench/small_card.cu) $(BUILD)/core.a \
	$(filter-out $(call objects,$(SMALL_CARD_KERNELS)),$(BACKENDS))

.PHONY: small-cards
small-cards: $(addprefix $(BUILD)/adit-,hopper ampere turing)

# $(1) is a generation's name, and $(2) its compute capability.
define small_card_rules
$(BUILD)/adit-$(1): $(call objects,$(SMALL_CARD_KERNELS:%=$(1)/%)) $$(SMALL_CARD_PARTS)
	@$$(LINK) $(BUILD)/core.a $(SMALL_CARD_WRAPS:%=-Wl,--wrap=%) $$(CUDA_LIBS) $$(ALL_LIBS)

$(BUILD)/obj/$(1)/%.cu.o: %.cu $(BUILD)/nvcc-flags | $(BUILD)/version.h
	@mkdir -p $$(@D)
	@echo "nvcc $$< (compute_$(2) for sm_90)"
	@$$(NVCC) $$(filter-out -gencode arch=%,$$(NVCC_FLAGS)) -gencode arch=compute_$(2),code=sm_90 -MMD -MP -c -o $$@ $$<
endef

$(eval $(call small_card_rules,hopper,90))
$(eval $(call small_card_rules,ampere,86))
$(eval $(call small_card_rules,turing,75))
