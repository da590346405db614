#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The module goes by what a kernel has, and not by its number.

load ../lib/common

# Enterprise kernels are like this.
@test "it builds against 6.12's headers that call themselves 5.14" {
	local tree=$BATS_TEST_TMPDIR/linux real
	unset MAKEFLAGS MAKELEVEL O
	real=$(realpath "$("$TOP/tests/rig/board" arm64-nmi --print kernel)/build")
	mkdir "$tree"
	cp -a "$real"/{Makefile,.config,Module.symvers,source,include,scripts} "$tree"
	(cd "$real" && cp -a --parents arch/arm64/include "$tree")
	sed -i "s/\(LINUX_VERSION_CODE\) .*/\1 $((5 << 16 | 14 << 8))/; s/\(_MAJOR\) .*/\1 5/; s/\(_PATCHLEVEL\) .*/\1 14/" \
		"$tree/include/generated/uapi/linux/version.h"
	run -0 make -s -C "$TOP" -j"$(nproc)" O="$BATS_TEST_TMPDIR/objects" KDIR="$tree" CROSS_COMPILE=aarch64-linux-gnu- module
	assert_equal "$output" ''
	# No probe fails for a mistake of its own: these are newer than 6.12, a macro in it, or not arm64's.
	assert_equal "$(awk '!$3 { print substr($2, 8) }' "$BATS_TEST_TMPDIR/objects/module/probed.h" | xargs)" \
		'D_MAKE_PERSISTENT HRTIMER_SETUP STRSCPY_PAD RDMSRQ STACKFRAME_TASK WALK_BY_ADDRESS NONSENSE'
}
