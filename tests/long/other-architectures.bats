#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Architectures whose PMU the module does not drive. POWER is booted; the others are compiled.

load ../lib/common

setup_file() {
	boot ppc64 --shift 3 --timeout 900 --workload split <<'GUEST'
set -e
record plain '' ./split 8000
opcontrol --deinit
GUEST
}

# compiles DEBIAN_ARCH KERNEL_ARCH TRIPLE FLAVOUR: against Debian's 6.1.
compiles() {
	local kernel
	kernel=$(rig_call debian_kernel bookworm "$1" "$4")
	env -u MAKEFLAGS make -s -C "$TOP" -j"$(nproc)" O="$BATS_TEST_TMPDIR" ARCH="$2" \
		CROSS_COMPILE="$3-" KDIR="$kernel/build" KBUILD_FLAGS=KCFLAGS=-Werror recorder
	assert_contains "$("$3-nm" -u "$BATS_TEST_TMPDIR/oprofile.ko")" perf_event_create_kernel_counter
}

@test "a plain start on POWER gives 60/30/10 and the right total by timer, and says why" {
	assert_equal "$(driver plain active_source)" timer
	assert_contains "$(warnings plain)" 'there is no driver for this architecture'
	symbols plain | assert_split
	assert_total plain 1000000
	assert_accounted plain
}

@test "the recorder compiles for 64-bit PowerPC with no warning" {
	compiles ppc64el powerpc powerpc64le-linux-gnu powerpc64le
}

@test "the recorder compiles for 32-bit MIPS with no warning" {
	compiles mipsel mips mipsel-linux-gnu 4kc-malta
}

@test "the module compiles for 64-bit RISC-V with no warning" {
	local module
	module=$(OPROFILE_BUILD=$BATS_TEST_TMPDIR "$TOP/tests/rig/board" riscv64 --print module)
	assert_contains "$(readelf -hsW "$module")" RISC-V
	assert_contains "$(readelf -sW "$module")" perf_event_create_kernel_counter
	assert_lacks "$(<"${module%/*}/log")" warning
}
