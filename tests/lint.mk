# SPDX-License-Identifier: GPL-2.0
# "make lint" runs every check; "make lint-NAME" runs one. See tests/lint/check.

LINT_TARGETS := $(addprefix lint-,format licence layers checkpatch shell python javascript man cppcheck warnings module)

.PHONY: format lint lint-packages $(LINT_TARGETS)
lint: lint-packages
	+@$(MAKE) -f $(SRC)/Makefile O=$(O) -k -Otarget $(if $(findstring -j,$(MAKEFLAGS)),,-j$$(nproc)) \
		$(LINT_TARGETS)

lint-packages:
	@$(SRC)/tests/rig/need-packages boards lint

$(LINT_TARGETS): lint-%: lint-packages
	@OPROFILE_BUILD=$(abspath $(O)) $(SRC)/tests/lint/check $*

# FILES= limits it to those.
format: lint-packages
	$(Q)clang-format -i $(or $(FILES),$(shell find $(addprefix $(SRC)/,kmod oprofilefs userland tests \
		Documentation) -name '*.[ch]'))
