#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Architectures that have no board in the rig: the module must at least compile and link.

load ../helpers

# compiles DEBIAN_ARCH KERNEL_ARCH TRIPLE FLAVOUR: against Debian's 6.1.
compiles() {
	local kernel
	kernel=$(rig_call debian_kernel bookworm "$1" "$4")
	env -u MAKEFLAGS make -s -C "$TOP" -j"$(nproc)" O="$BATS_TEST_TMPDIR" ARCH="$2" \
		CROSS_COMPILE="$3-" KDIR="$kernel/build" KBUILD_FLAGS=KCFLAGS=-Werror recorder
	assert_contains "$("$3-nm" -u "$BATS_TEST_TMPDIR/oprofile.ko")" perf_event_create_kernel_counter
}

@test "64-bit PowerPC" { compiles ppc64el powerpc powerpc64le-linux-gnu powerpc64le; }
@test "32-bit MIPS" { compiles mipsel mips mipsel-linux-gnu 4kc-malta; }
