# The PTX of KawPow's search, which the program carries as text. The Makefile includes this.
ifeq ($(CUDA),1)
KAWPOW_PTX := $(BUILD)/obj/kawpow_template.ptx
OLDEST_ARCH = $(firstword $(filter 61 75,$(subst sm_,,$(shell $(NVCC) --list-gpu-code | sort))))

$(call objects,gpu/kernels/ptx/kawpow_ptx.cu): $(KAWPOW_PTX)
$(call objects,gpu/kernels/ptx/kawpow_ptx.cu): private NVCC_FLAGS += -DKAWPOW_PTX='"$(KAWPOW_PTX)"'

# A driver refuses PTX of a later version than its own, so the text names an old one. The assembler then proves
# that it uses nothing newer.
$(KAWPOW_PTX): gpu/kernels/ptx/kawpow_template.cuh $(BUILD)/nvcc-flags | $(BUILD)/version.h
	@mkdir -p $(@D)
	@echo "nvcc $< (PTX)"
	@$(NVCC) -std=c++17 -O3 -I. -Wno-deprecated-gpu-targets -arch=compute_$(OLDEST_ARCH) -x cu -ptx \
		-MMD -MP -MF $@.d -o $@ $<
	@sed -i 's/^\.version .*/.version 7.0/' $@
	@$(NVCC) -Wno-deprecated-gpu-targets -arch=sm_$(OLDEST_ARCH) -cubin -o /dev/null $@
endif
