# The targets install, uninstall, deb and dist. The Makefile includes this.
PREFIX ?= /usr/local
UNIT_DIR ?= $(PREFIX)/lib/systemd/system
INSTALLER = DESTDIR=$(call quoted,$(DESTDIR)) PREFIX=$(call quoted,$(PREFIX)) UNIT_DIR=$(call quoted,$(UNIT_DIR)) \
	PROGRAM=$(BUILD)/adit systemd/install

.PHONY: install uninstall deb dist

# A program that finds no card must never reach a rig by accident. The archive brings its own nvcc.
ifneq ($(filter install deb,$(MAKECMDGOALS)),)
ifeq ($(CUDA)$(filter CUDA,$(GIVEN) $(RECALLED)),0)
$(error found no nvcc, so this build could not mine on NVIDIA cards: name one with NVCC=PATH, or ask for such a build with CUDA=0)
endif
endif

install: $(BUILD)/adit
	@$(if $(DESTDIR),,$(NEED) --install install)
	@$(INSTALLER)

uninstall:
	@$(INSTALLER) --remove

# debhelper works in $(BUILD)/deb, on the files that `make install` has put there.
deb: export DEBFULLNAME ?= Local build
deb: export DEBEMAIL ?= nobody@adit.invalid
deb:
	@$(NEED) --install $(NEEDS) deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) $(JOBS) install PREFIX=/usr UNIT_DIR=/lib/systemd/system DESTDIR=$(abspath $(BUILD)/deb)
	@cp -r README.md docs systemd/debian $(BUILD)/deb
	@cd $(BUILD)/deb && sed -i "/^Source:/a Maintainer: $$DEBFULLNAME <$$DEBEMAIL>" debian/control && \
		printf 'adit (%s) unstable; urgency=medium\n\n  * See docs/changelog.md.\n\n -- %s <%s>  %s\n' $(VERSION) \
		"$$DEBFULLNAME" "$$DEBEMAIL" "$$(date -R $${SOURCE_DATE_EPOCH:+-d @$$SOURCE_DATE_EPOCH})" >debian/changelog
	cd $(BUILD)/deb && env -u MAKEFLAGS debian/rules binary

include systemd/archive/archive.mk
