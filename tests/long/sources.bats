#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A plain "opcontrol --start" on boards whose PMU works, and on those where it does not.

load ../lib/common

# plain BOARD MILLISECONDS [OPTION...]
plain() {
	boot "$1" --out "$OUT/$1" --workload split "${@:3}" <<GUEST
set -e
opcontrol --init
step diagnose opcontrol --diagnose
step other_event opcontrol --transient --start-daemon --event=\$(ophelp -c | grep -q AMD && echo RETIRED_INSTRUCTIONS || echo INST_RETIRED):100000
opcontrol --shutdown 2>/dev/null
record plain '' ./split $2
opcontrol --deinit
GUEST
}

setup_file() {
	plain armv7 1000
	plain armv7-no-pmu 8000 --shift 4
	plain orangepi 8000 --append maxcpus=1 --shift 4
	plain x86 8000 --shift 4
}

on() { OUT=$BATS_FILE_TMPDIR/out/$1 && echo "on $1"; }

# falls_back BOARD CAUSE
falls_back() {
	on "$1"
	assert_equal "$(driver plain interrupt)" timer
	symbols plain | assert_split 16
	assert_total plain 1000000
	assert_contains "$(<"$OUT/plain.start")" "$2"
	assert_contains "$(<"$OUT/diagnose.out")" "$2"
	assert_contains "$(warnings plain)" "$2"
}

@test "armv7 is sampled by its PMU" {
	on armv7
	assert_equal "$(driver plain active_source)" pmu
	symbols plain | assert_split
	assert_total plain 100000
	assert_accounted plain
}

@test "a tree with no PMU node falls back to the timer, and says what to add" {
	falls_back armv7-no-pmu 'the device tree has no PMU node; add one'
}

@test "a dead interrupt line falls back to the timer, and says what to check" {
	falls_back orangepi 'counts, but its overflow interrupt never came; check the interrupts'
}

@test "x86 counters that do not count fall back to the timer, and say so" {
	falls_back x86 'cannot use the PMU: '
}

@test "an event that the timer cannot stand in for is an error" {
	for board in armv7-no-pmu orangepi x86; do
		on "$board"
		load_step other_event
		assert_equal "$status" 1
		assert_contains "$stderr" 'cannot sample these events'
	done
}

# QEMU's counter follows time, so only the object file can show this.
@test "the CPU's speed is not timed in a delay, where an arm64 core would sleep" {
	local module
	module=$("$TOP/tests/rig/board" arm64-bare --print module)
	run -0 nm -u "${module%/*}/module/kmod/control/selftest.o"
	assert_contains "$output" ktime_get_mono_fast_ns
	assert_lacks "$output" delay
}
