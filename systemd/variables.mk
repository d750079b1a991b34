# A build folder remembers its variables, so that `sudo make install` installs what `make` built. Each is a file in
# $(BUILD)/variables. A value on the command line or in the environment replaces it, and `make clean` forgets all.
REMEMBERED := CUDA NVCC CUDA_ARCHS NVML_INCLUDE AMD AMD_CLANG AMD_CHIPS CC CXX CFLAGS CPPFLAGS LDFLAGS SANITIZE WERROR PREFIX UNIT_DIR

GIVEN := $(foreach name,$(REMEMBERED),$(if $(filter command environment,$(origin $(name))),$(name)))
RECALLED := $(filter-out $(GIVEN),$(filter $(REMEMBERED),$(notdir $(wildcard $(BUILD)/variables/*))))
$(foreach name,$(RECALLED),$(eval $(name) := $$(file <$(BUILD)/variables/$(name))))

quoted = '$(subst ','\'',$(1))'
# The old file is removed first, since it may be root's.
store = rm -f $(BUILD)/variables/$(1) && printf '%s\n' $(call quoted,$(2)) >$(BUILD)/variables/$(1);

# The recipe that stores them. An nvcc is stored with its whole path, given or found, because sudo has another PATH.
# The places given beside a DESTDIR describe a package, not this machine, and so are not stored.
define remember_variables
$(if $(filter 1,$(CUDA)),$(if $(CUDA_VERSION),,$(error NVCC=$(NVCC) is no CUDA compiler: name one, or build with CUDA=0)))
mkdir -p $(BUILD)/variables
$(if $(RECALLED),echo $(call quoted,$(BUILD) remembers $(foreach name,$(RECALLED),$(name)=$($(name)))))
$(foreach name,$(filter-out NVCC $(if $(DESTDIR),PREFIX UNIT_DIR),$(GIVEN)),$(call store,$(name),$($(name))))
$(if $(filter 1,$(CUDA)),$(call store,NVCC,$(or $(shell command -v $(call quoted,$(NVCC))),$(NVCC))))
endef
