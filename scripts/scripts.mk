# SPDX-License-Identifier: GPL-2.0
# A script is installed as one file: the parts in NAME.d replace the lines that source them.

RECORDER_SCRIPTS := opcontrol operf
recorder-programs: $(addprefix $(O)/bin/,$(RECORDER_SCRIPTS))

$(O)/bin/opcontrol: $(wildcard $(SRC)/scripts/opcontrol.d/*.sh)
$(addprefix $(O)/bin/,$(RECORDER_SCRIPTS)): $(O)/bin/%: $(SRC)/scripts/% $(SRC)/scripts/assemble.awk \
		$(O)/obj/settings
	$(call say,SCRIPT,$@)
	$(Q)awk -v version=$(VERSION) -v directory=$(SRC)/scripts -f $(SRC)/scripts/assemble.awk $< >$@
	$(Q)chmod 755 $@
