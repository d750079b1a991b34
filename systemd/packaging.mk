# The targets install, uninstall, deb and dist. The Makefile includes this.
PREFIX ?= /usr/local
UNIT_DIR ?= $(PREFIX)/lib/systemd/system
CUDA_LICENSE ?= $(firstword $(wildcard $(addprefix $(CUDA_ROOT)/,EULA.txt LICENSE dist-info/*cuda_runtime*/licenses/*)))

CONFIG_FILE := /etc/adit/adit.conf
UNITS := adit.service adit@.service
# Each is a file of ours, and its place under PREFIX.
DATA_FILES := systemd/adit.sysusers:lib/sysusers.d/adit.conf \
	docs/adit.1:share/man/man1/adit.1 \
	config/adit.bash:share/bash-completion/completions/adit \
	config/adit.conf:share/adit/adit.conf \
	config/prometheus/alerts.yml:share/adit/alerts.yml

.PHONY: install uninstall deb dist

# A program that finds no card must never reach a rig by accident.
ifneq ($(filter install deb dist,$(MAKECMDGOALS)),)
ifeq ($(CUDA)$(filter CUDA,$(GIVEN) $(RECALLED)),0)
$(error found no nvcc, so this build could not mine on NVIDIA cards: name one with NVCC=PATH, or ask for such a build with CUDA=0)
endif
endif

install: $(BUILD)/adit
	@$(if $(DESTDIR),,$(NEED) --install install)
	install -D $< '$(DESTDIR)$(PREFIX)/bin/adit'
	@for pair in $(DATA_FILES); do \
		install -vDm644 "$${pair%:*}" '$(DESTDIR)$(PREFIX)'/"$${pair#*:}" || exit; done
	@for unit in $(UNITS); do sed 's|/usr/bin/adit|$(PREFIX)/bin/adit|' systemd/$$unit | \
		install -vDm644 /dev/stdin '$(DESTDIR)$(UNIT_DIR)'/$$unit || exit; done
	$(if $(DESTDIR),,systemd-sysusers '$(PREFIX)/lib/sysusers.d/adit.conf')
	test -e '$(DESTDIR)$(CONFIG_FILE)' || \
		install -Dm640 $(if $(DESTDIR),,-g adit) config/adit.conf '$(DESTDIR)$(CONFIG_FILE)'
	$(if $(DESTDIR),,test ! -d /run/systemd/system || systemctl daemon-reload)

# The config, the state and the service user stay.
uninstall:
	rm -f '$(DESTDIR)$(PREFIX)/bin/adit' $(UNITS:%='$(DESTDIR)$(UNIT_DIR)/%') \
		$(foreach pair,$(DATA_FILES),'$(DESTDIR)$(PREFIX)/$(lastword $(subst :, ,$(pair)))')
	rm -df '$(DESTDIR)$(PREFIX)/share/adit'

deb:
	@$(NEED) --install $(NEEDS) deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) $(JOBS) install PREFIX=/usr UNIT_DIR=/lib/systemd/system DESTDIR=$(abspath $(BUILD)/deb/debian/adit)
	systemd/debian/make-deb $(VERSION) $(BUILD)

# The older kind of search path also holds for the libraries' own libraries.
$(BUILD)/adit-portable: $(MAIN) $(BACKENDS) $(BUILD)/core.a
	$(LINK) -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib' $(CUDA_LIBS) $(ALL_LIBS)

dist:
	$(if $(CUDA_LIBS),$(if $(CUDA_LICENSE),,$(error found no licence in the CUDA toolkit: name it with CUDA_LICENSE=FILE)))
	@$(NEED) --install $(NEEDS)
	@$(MAKE) $(JOBS) $(BUILD)/adit-portable
	systemd/make-archive $(VERSION) $(BUILD) $(if $(CUDA_LIBS),$(CUDA_LICENSE))
