# SPDX-License-Identifier: GPL-2.0
# Targets for a Debian development machine. Each installs the packages it lacks.

test test-all demo bench: export OPROFILE_BUILD := $(abspath $(O))
test test-all: export OPROFILE_SEED := $(or $(SEED),$(OPROFILE_SEED),1)
package_lists = $(basename $(notdir $(wildcard $(SRC)/tests/packages/$(1)-*.txt)))
NEED := $(SRC)/tests/rig/need-packages
# suites_of FOLDER, LONGEST: those go first, or one core would idle while the other finished them.
suites_of = $(foreach first,$(2),$(SRC)/tests/$(1)/$(first).bats) \
	$(filter-out $(foreach first,$(2),%/$(first).bats),$(sort $(wildcard $(SRC)/tests/$(1)/*.bats)))
QUICK_SUITES := $(call suites_of,suites,x86 workflow)
LONG_SUITES := $(call suites_of,long,opcheck cross-check soak cross-check-smp robustness fleet \
	small-boards python-versions time-and-waits kernels)

.PHONY: host-programs test test-all demo bench
host-programs:
	@$(NEED) boards
	+@$(MAKE) -s -f $(SRC)/Makefile O=$(O)/host recorder-programs tools

# Kernels are built first, on every core, rather than by whichever suite needs them.
test: host-programs
	@$(NEED) $(call package_lists,test)
	@for board in arm64-bare arm64-nmi; do \
		$(SRC)/tests/rig/board $$board --print kernel >/dev/null || exit; done
	@$(SRC)/tests/run-suites $(or $(SUITES),$(QUICK_SUITES))

test-all: host-programs
	@$(NEED) $(call package_lists,test) $(call package_lists,long)
	@OPROFILE_RESUME=$(abspath $(O))/passed $(SRC)/tests/run-suites $(or $(SUITES),$(LONG_SUITES) $(QUICK_SUITES))

demo: host-programs
	@$(SRC)/tests/demo/run

bench: host-programs
	@$(SRC)/tests/bench/run
