# `make dist`: one archive for every card and every Linux from glibc 2.27 on. This machine's compiler and libraries
# would tie the program to this machine's glibc, so a second make builds it with a toolchain from conda-forge.
DIST := $(BUILD)/dist
TOOLCHAIN := $(abspath $(DIST)/toolchain)

# The archive serves every card, whatever the build folder remembers. Only this command's own variables narrow it.
given_or = $(if $(filter $(1),$(GIVEN)),$($(1)),$(2))
DIST_CUDA := $(call given_or,CUDA,1)
DIST_AMD := $(call given_or,AMD,1)
DIST_PACKAGES := systemd/archive/packages.txt $(if $(filter 1,$(DIST_CUDA)),systemd/archive/cuda-packages.txt)

DIST_ENVIRONMENT := PKG_CONFIG_LIBDIR=$(TOOLCHAIN)/lib/pkgconfig PKG_CONFIG_PATH= \
	C_INCLUDE_PATH=$(TOOLCHAIN)/include CPLUS_INCLUDE_PATH=$(TOOLCHAIN)/include \
	NVCC_CCBIN=$(TOOLCHAIN)/bin/x86_64-conda-linux-gnu-g++
DIST_VARIABLES := BUILD=$(DIST) REMEMBERED= CUDA=$(DIST_CUDA) NVCC=$(TOOLCHAIN)/bin/nvcc \
	CC=$(TOOLCHAIN)/bin/x86_64-conda-linux-gnu-gcc LDFLAGS='-L$(TOOLCHAIN)/static -Wl,-rpath-link,$(TOOLCHAIN)/lib'
# The AMD back end is compiled by this machine's clang, but against the toolchain's C and C++ libraries.
DIST_VARIABLES += AMD=$(DIST_AMD) AMD_CLANG_FLAGS='--sysroot=$(TOOLCHAIN)/x86_64-conda-linux-gnu/sysroot \
	--gcc-toolchain=$(TOOLCHAIN) --gcc-triple=x86_64-conda-linux-gnu'

dist:
	@$(NEED) --install dist $(if $(filter 1,$(DIST_AMD)),amd)
	@systemd/archive/fetch-toolchain $(TOOLCHAIN) $(DIST_PACKAGES)
	@$(DIST_ENVIRONMENT) $(MAKE) $(JOBS) $(DIST_VARIABLES) $(DIST)/adit-portable
	@systemd/archive/pack $(DIST) $(BUILD)/adit-$(VERSION).tar.gz

# The older kind of search path also holds for the libraries' own libraries.
$(BUILD)/adit-portable: $(MAIN) $(BACKENDS) $(call objects,systemd/archive/system_roots.c) $(BUILD)/core.a
	$(LINK) -s -static-libgcc -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib' \
		$(CUDA_LIBS) $(ALL_LIBS) -pthread -ldl -lrt
