# SPDX-License-Identifier: GPL-2.0
# One archive that runs wherever it is unpacked: the module, the scripts and static programs.

BUNDLE := $(O)/oprofile-bundle.tar.gz
BUNDLE_DIR := $(O)/bundle/oprofile
BUNDLED := $(sort oprofiled opcheck $(if $(filter 0,$(UNWINDER)),,opunwind) \
	$(if $(filter 1,$(TOOLS)),$(filter-out oppush,$(TOOL_PROGRAMS))))

.PHONY: bundle
bundle: module $(addprefix $(O)/static/,$(BUNDLED)) $(addprefix $(O)/bin/,$(RECORDER_SCRIPTS))
	$(call say,TAR,$(BUNDLE))
	$(Q)rm -rf $(BUNDLE_DIR) && mkdir -p $(BUNDLE_DIR)
	$(Q)cp $(filter-out module,$^) $(O)/oprofile.ko $(SRC)/COPYING $(BUNDLE_DIR)/
	$(Q)$(call strip_installed,$(addprefix $(BUNDLE_DIR)/,$(BUNDLED)))
	$(Q)$(call strip_installed,--strip-unneeded $(BUNDLE_DIR)/oprofile.ko)
	$(Q)ln -s oprofiled $(BUNDLE_DIR)/ophelp && ln -s oprofiled $(BUNDLE_DIR)/ocount
	$(Q)tar -C $(O)/bundle -czf $(BUNDLE) --format=ustar --owner=0 --group=0 --numeric-owner \
		--mode=u=rwX,go=rX oprofile
