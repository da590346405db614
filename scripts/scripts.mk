# SPDX-License-Identifier: GPL-2.0
# A script is installed as it is written, but for the version.

RECORDER_SCRIPTS := opcontrol operf
recorder-programs: $(addprefix $(O)/bin/,$(RECORDER_SCRIPTS))

$(addprefix $(O)/bin/,$(RECORDER_SCRIPTS)): $(O)/bin/%: $(SRC)/scripts/% $(O)/obj/settings
	$(call say,SCRIPT,$@)
	$(Q)sed 's/@VERSION@/$(VERSION)/' $< >$@ && chmod 755 $@
