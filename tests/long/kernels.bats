#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# One source tree on every kernel version and in every form: Documentation/boards.md.

load ../lib/common
load ../lib/x86-model

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# tour SOURCE...: a script that profiles with each, and reloads the driver between them.
tour() {
	cat <<-GUEST
		set -e
		for source in $*; do
			opcontrol --start --defaults --cpu-budget=off --source=\$source --timer-rate=10000 --callgraph=8 \
				--session-dir=/out/\$source
			cat /dev/oprofile/active_source >>/out/sources
			./split 500 5
			dd if=/dev/zero of=/dev/null bs=64k count=500
			opcontrol --deinit
		done
	GUEST
}

# assert_toured SOURCE...: the true split, user callers, and named kernel code.
assert_toured() {
	local source
	assert_equal "$(xargs <"$OUT/sources")" "$*"
	for source; do
		symbols "$source" -x image:/work/split | assert_split 50
		assert_between "$(report "$source" --format=folded | grep -c '^split;.*;main;')" 3 1000
		[[ $nameless ]] || assert_contains "$(report "$source" --format=folded)" ';read_zero'
	done
}

# profiles BOARD SOURCE...
profiles() {
	tour "${@:2}" | boot "$1" --workload split "${options[@]}"
	assert_toured "${@:2}"
}

profiles_on_model() {
	{ echo "insmod x86_model.ko variant=$2" && tour pmu; } | boot_with_model "$1" --workload split
	assert_toured pmu
}

@test "arm64 on 5.10" { profiles arm64-5.10 pmu perf timer; }
@test "arm64 on 6.1" { profiles arm64 pmu perf timer; }
@test "arm64 on 6.12" { profiles arm64-6.12 pmu perf timer; }
@test "arm64 on 7.3" { profiles arm64-7.3 pmu perf timer; }
@test "arm64 on 7.3, with the unwinder" {
	local options=(--tools)
	profiles arm64-7.3 pmu
}
@test "ARMv7 on 5.10" {
	# Thumb code has no frame pointers to follow.
	local options=(--tools)
	profiles armv7-5.10 pmu perf timer
}
@test "ARMv7 on 6.12" {
	local options=(--tools)
	profiles armv7-6.12 pmu perf timer
}
@test "x86 on 5.10, by timer" { profiles x86-5.10 timer; }
@test "x86 on 7.3, by timer" { profiles x86-7.3 timer; }
@test "x86 on 5.10, on the Intel model" { profiles_on_model x86-5.10 intel-v4; }
@test "x86 on 7.3, on the AMD model" { profiles_on_model x86-7.3 amd-v2; }

@test "the newest kernel is at least 7.3" {
	local kernel
	kernel=$("$TOP/tests/rig/board" arm64-7.3 --print kernel)
	assert_between "$(awk '$2 == "LINUX_VERSION_CODE" { print $3 }' \
		"$kernel/build/include/generated/uapi/linux/version.h")" $((7 << 16 | 3 << 8)) 9999999
}

@test "built into a kernel that has no modules" {
	local nameless=1
	{ echo '[ ! -e /proc/modules ] || exit 1' && tour pmu timer; } | boot arm64-built-in --workload split
	assert_toured pmu timer
}

@test "the classic driver is recognised, and the way past it works" {
	boot x86-5.10 --kmod oprofile --workload split <<-'GUEST'
		step classic opcontrol --start
		step unload opcontrol --deinit
		depmod
		step ours opcontrol --start
	GUEST
	load_step classic
	assert_contains "$status $stderr" "1 The kernel's classic oprofile driver is loaded"
	assert_contains "$stderr" "Run 'opcontrol --deinit'"
	load_step unload
	assert_equal "$status" 0
	load_step ours
	assert_contains "$status $output" 'Profiler running.'
}

@test "x86 model: a CPU that is toggled while sampling is sampled again" {
	boot_with_model x86 --cpus 2 --workload split <<-'GUEST'
		set -e
		insmod x86_model.ko variant=intel-v4
		opcontrol --start --source=pmu -e CYCLES:2000000
		for n in $(seq 20); do
			echo 0 >/sys/devices/system/cpu/cpu1/online
			echo 1 >/sys/devices/system/cpu/cpu1/online
			before=$(cat /dev/oprofile/stats/cpu1/sample_received)
			taskset 2 timeout 20 sh -c \
				"while [ \$(cat /dev/oprofile/stats/cpu1/sample_received) -lt $((before + 5)) ]; do :; done"
			echo "$n" >/out/rounds
		done
		opcontrol --deinit
	GUEST
	assert_equal "$(<"$OUT/rounds")" 20
}
