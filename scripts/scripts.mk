# SPDX-License-Identifier: GPL-2.0
# A script is installed as one file, which assemble.awk makes from its parts and the settings.

RECORDER_SCRIPTS := opcontrol operf
SCRIPT_INPUTS := $(addprefix $(SRC)/scripts/,assemble.awk settings.table)
recorder-programs: $(addprefix $(O)/bin/,$(RECORDER_SCRIPTS))

$(addprefix $(O)/bin/,$(RECORDER_SCRIPTS)): $(O)/bin/%: $(SRC)/scripts/% $(SCRIPT_INPUTS) \
		$(wildcard $(SRC)/scripts/*.d/*.sh) $(O)/obj/settings
	$(call say,SCRIPT,$@)
	$(Q)awk -v version=$(VERSION) -v directory=$(SRC)/scripts -f $(SCRIPT_INPUTS) $< >$@
	$(Q)chmod 755 $@
