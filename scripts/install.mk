# SPDX-License-Identifier: GPL-2.0
# Installing, and packing for release. Documentation/building.md has the variables.

MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/oprofile
KERNEL_RELEASE ?= $(or $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	$(KDIR)/include/generated/utsrelease.h 2>/dev/null),$(shell uname -r))
MODULE_DIR ?= /lib/modules/$(KERNEL_RELEASE)/extra
INSTALL ?= install
INSTALL_STRIP ?= 1

strip_installed = $(if $(filter 1,$(INSTALL_STRIP)),$(STRIP) $(1),:)
# Only for this machine's own module tree. opcontrol manages without.
update_module_list = $(if $(DESTDIR)$(CROSS_COMPILE)$(SYSROOT),:,/sbin/depmod $(KERNEL_RELEASE) || :)
man_pages = $(wildcard $(1:%=$(SRC)/Documentation/man/%.1))
installed = $(foreach file,$(notdir $(2)),"$(DESTDIR)$(1)/$(file)")
manual = $(wildcard $(SRC)/Documentation/$(1))

# install_files MODE, DIRECTORY, FILES
define install_files
	$(call say,INSTALL,"$(DESTDIR)$(2): $(notdir $(3))")
	$(Q)mkdir -p "$(DESTDIR)$(2)"
	$(Q)$(if $(3),$(INSTALL) -m $(1) $(3) "$(DESTDIR)$(2)/",:)
endef

.PHONY: install install-recorder install-recorder-programs install-module install-tools \
	install-unwinder install-opcheck install-manual uninstall dist deb
install: install-recorder install-tools install-manual
install-recorder: install-module install-recorder-programs

install-module: module
	$(call install_files,644,$(MODULE_DIR),$(O)/oprofile.ko)
	$(Q)$(call strip_installed,--strip-unneeded $(call installed,$(MODULE_DIR),oprofile.ko))
	$(Q)$(update_module_list)

install-recorder-programs: recorder-programs
	$(call install_files,755,$(BINDIR),$(addprefix $(O)/bin/,oprofiled $(RECORDER_SCRIPTS)))
	$(Q)$(call strip_installed,$(call installed,$(BINDIR),oprofiled))
	$(Q)ln -sf oprofiled $(call installed,$(BINDIR),ophelp)
	$(Q)ln -sf oprofiled $(call installed,$(BINDIR),ocount)

install-unwinder: unwinder
	$(call install_files,755,$(BINDIR),$(O)/bin/opunwind)
	$(Q)$(call strip_installed,$(call installed,$(BINDIR),opunwind))

install-opcheck: opcheck
	$(call install_files,755,$(BINDIR),$(O)/bin/opcheck)
	$(Q)$(call strip_installed,$(call installed,$(BINDIR),opcheck))

install-tools: tools
	$(call install_files,755,$(BINDIR),$(addprefix $(O)/bin/,$(TOOL_PROGRAMS)))
	$(Q)$(call strip_installed,$(call installed,$(BINDIR),$(TOOL_PROGRAMS)))
	$(call install_files,644,$(MANDIR)/man1,$(call man_pages,*))

install-manual:
	$(call install_files,644,$(DOCDIR),$(call manual,*.md))
	$(call install_files,644,$(DOCDIR)/examples,$(call manual,examples/*.*))
	$(call install_files,644,$(DOCDIR)/internals,$(call manual,internals/*.md))
	$(call install_files,644,$(DOCDIR)/images,$(call manual,images/*))
	$(call install_files,644,$(DOCDIR)/init,$(wildcard $(SRC)/scripts/init/*))

# Sessions and settings are the user's, and stay.
uninstall:
	$(Q)rm -f $(call installed,$(BINDIR),$(PROGRAMS) $(RECORDER_SCRIPTS)) \
		$(call installed,$(MODULE_DIR),oprofile.ko) \
		$(call installed,$(MANDIR)/man1,$(call man_pages,*)) \
		$(call installed,$(DOCDIR),$(call manual,*.md)) \
		$(call installed,$(DOCDIR)/examples,$(call manual,examples/*.*)) \
		$(call installed,$(DOCDIR)/internals,$(call manual,internals/*.md)) \
		$(call installed,$(DOCDIR)/images,$(call manual,images/*)) \
		$(call installed,$(DOCDIR)/init,$(wildcard $(SRC)/scripts/init/*))
	$(Q)rmdir $(call installed,$(DOCDIR),examples internals images init) "$(DESTDIR)$(DOCDIR)" 2>/dev/null || :
	$(Q)$(update_module_list)

DIST := oprofile-$(VERSION)
DIST_ROOTS := Makefile Kbuild README.md COPYING .ci .clang-format .gitignore \
	Documentation kmod oprofilefs scripts tests userland
source_files = { [ -e .git ] && git ls-files -co --exclude-standard $(1) || \
	find $(1) ! -type d; } | LC_ALL=C sort

dist:
	$(call say,TAR,$(O)/$(DIST).tar.gz)
	$(Q)mkdir -p $(O)
	$(Q)cd $(SRC) && $(call source_files,$(DIST_ROOTS)) | tar -czf $(abspath $(O))/$(DIST).tar.gz \
		--owner=0 --group=0 --numeric-owner --transform 's,^,$(DIST)/,S' -T -

# From the tarball, so that debian/ need not lie at the top of the source.
deb: dist
	$(Q)rm -rf $(O)/deb && mkdir $(O)/deb && tar -C $(O)/deb -xzf $(O)/$(DIST).tar.gz
	$(Q)cd $(O)/deb/$(DIST) && cp -r scripts/debian . && \
		sed -i "s/@VERSION@/$(VERSION)/; s/@DATE@/$$(date -R)/" debian/changelog && \
		env -u MAKEFLAGS -u MAKELEVEL -u O dpkg-buildpackage --build=binary --no-sign
	$(Q)mv $(O)/deb/*.deb $(O)/
