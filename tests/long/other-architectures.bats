#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Boards whose PMU the module does not drive. Each is read on this machine, as a cross host.

load ../lib/common

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# profiles BOARD SOURCE WORKLOAD [OPTION...]: a plain start takes that source, and names user and
# kernel code.
profiles() {
	boot "$1" "${@:4}" --timeout 900 --workload split --workload clocked <<GUEST
set -e
clocked_until_samples() {
	while [ "\$(cat /dev/oprofile/stats/sample_received)" -lt "\$1" ]; do ./clocked 8000; done
}
record plain '' $3
record zeros '' dd if=/dev/zero of=/dev/null bs=64k count=4000
opcontrol --deinit
GUEST
	assert_equal "$(driver plain active_source)" "$2"
	assert_contains "$(warnings plain)" "$REASON"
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

# Here four turns of a loop are one instruction, so it takes a scale of 10 for ten samples a round.
@test "POWER gives 60/30/10 and the right total, with user and kernel names" {
	REASON='there is no driver for this architecture' profiles ppc64 timer './split 8000 10' --shift 3
	symbols plain | assert_split
	assert_total plain 1000000
}

# The emulator need not run equal loops at equal speeds, so the truth is what the program timed.
# A busy host makes interrupts late, and a late sample counts for up to five periods. So a share
# varies at most as if there were a fifth as many samples, at random. 1.5 points need 29,000.
# The share of the kernel and the vDSO follows the emulator's speed, and is left out.
@test "32-bit MIPS gives the shares that the program timed, and names, on the host's clock" {
	local rows name timed
	REASON='the core has no working counters' profiles mipsel timer 'clocked_until_samples 160000'
	rows=$(split_of plain | awk '{ $1 = int($1 / 5 + 0.5); print }')
	for name in sixty thirty ten; do
		timed=$(awk -v name="$name" '{ all += $1 } $2 == name { own += $1 }
			END { print 100 * own / all }' "$OUT/plain.out")
		assert_share "$(samples_of "$name" <<<"$rows")" "$(total_samples <<<"$rows")" "$timed" 1.5
	done
}

@test "POWER says that it has neither stacks nor Python frames, and blames no file" {
	"$("$TOP/tests/rig/board" ppc64 --print triple)-gcc" -O2 -rdynamic -DMINOR=11 \
		-o "$BATS_TEST_TMPDIR/python3.11" "$TOP/tests/python/impostor.c"
	boot ppc64 --shift 3 --add "$BATS_TEST_TMPDIR/python3.11" --workload split <<'GUEST'
step graph operf -g -d /out/graph sh -c './python3.11 300; ./split 300'
GUEST
	assert_contains "$(<"$OUT/graph.err")" 'stacks cannot be walked on 64-bit PowerPC'
	run -0 --separate-stderr report graph -c
	assert_contains "$stderr" 'stacks cannot be walked on 64-bit PowerPC'
	assert_contains "$stderr" 'stacks cannot be walked on this architecture'
	assert_contains "$stderr" '/work/python3.11 is a Python for 64-bit PowerPC'
	assert_lacks "$stderr" 'could not be read'
	assert_lacks "$stderr" 'build the kernel with an unwinder'
}

@test "64-bit RISC-V gives them from its counters, through perf" {
	REASON="the kernel's own driver holds" profiles riscv64 perf './split 8000' --shift 3
	symbols plain | assert_split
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
