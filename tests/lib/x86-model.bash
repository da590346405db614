# SPDX-License-Identifier: GPL-2.0
# For suites that use the x86 register model.

# boot_with_model BOARD [OPTION...] <SCRIPT: the script loads ./x86_model.ko itself.
boot_with_model() {
	local module
	module=$("$TOP/tests/rig/board" "$1" --test-build x86-model --print module)
	boot "$@" --test-build x86-model --append noapictimer \
		--add "${module%/*}/module/tests/kmod/x86-model/x86_model.ko"
}
