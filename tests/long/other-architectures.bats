#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Architectures whose PMU the module does not drive. Each is read on this machine, as a cross host.

load ../lib/common

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# profiles BOARD SOURCE [OPTION...]: a plain start takes that source, and names user and kernel code.
profiles() {
	boot "$1" "${@:3}" --timeout 900 --workload split <<'GUEST'
set -e
record plain '' ./split 8000
record zeros '' dd if=/dev/zero of=/dev/null bs=64k count=4000
opcontrol --deinit
GUEST
	assert_equal "$(driver plain active_source)" "$2"
	assert_contains "$(warnings plain)" 'there is no driver for this architecture'
	# On the host's clock, the share of the kernel and the vDSO follows the emulator's speed.
	if [[ $1 == mipsel ]]; then split_of plain; else symbols plain; fi | assert_split
	assert_accounted plain
	symbols zeros | head -n 1 | grep -E ' vmlinux +_*(arch_|asm_)?(clear_user|bzero|read_zero)'
}

# compiles DEBIAN_ARCH KERNEL_ARCH TRIPLE FLAVOUR: against Debian's 6.1.
compiles() {
	local kernel
	kernel=$(rig_call debian_kernel bookworm "$1" "$4")
	env -u MAKEFLAGS make -s -C "$TOP" -j"$(nproc)" O="$BATS_TEST_TMPDIR" ARCH="$2" \
		CROSS_COMPILE="$3-" KDIR="$kernel/build" KBUILD_FLAGS=KCFLAGS=-Werror recorder
	assert_contains "$("$3-nm" -u "$BATS_TEST_TMPDIR/oprofile.ko")" perf_event_create_kernel_counter
}

@test "POWER gives 60/30/10 and the right total, with user and kernel names" {
	profiles ppc64 timer --shift 3
	assert_total plain 1000000
}

@test "32-bit MIPS gives the same shares and names, on the host's clock" {
	profiles mipsel timer
}

@test "64-bit RISC-V gives them from its counters, through perf" {
	profiles riscv64 perf --shift 3
	assert_equal "$(driver plain sample_throttled)" 0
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
