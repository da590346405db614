#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# PMU interrupts as real boards wire them, on a model of the lines, and mixed types of core.

load ../lib/common

setup() { OUT=$BATS_TEST_TMPDIR; }

# sampled_exactly BOARD WIRING [OPTION...]
sampled_exactly() {
	boot "$1" --cpus 2 --in-turns --shift 3 --wiring "$2" --workload split --test-module wiring "${@:3}" <<'GUEST'
set -e
insmod wiring.ko
in_turn() { taskset 1 ./split 6000 2 && taskset 2 ./split 6000 2; }
record both '--event=CPU_CYCLES:1000000 --separate=cpu' in_turn
cp /dev/oprofile/pmu_info /out
step instructions opcontrol --transient --start-daemon --event=INST_RETIRED:1000000
opcontrol --shutdown
echo 1 >/dev/oprofile/0/enabled && echo 8 >/dev/oprofile/0/event
step raw_instructions sh -c ': </dev/oprofile/buffer || :'
cp /dev/oprofile/diagnosis /out
opcontrol --deinit
GUEST
	assert_equal "$(driver both active_source)" pmu
	for cpu in 0 1; do
		split_of both "cpu:$cpu" | assert_split 16
		assert_samples "$(split_of both "cpu:$cpu" | total_samples)" 5850..6050 1
	done
	assert_accounted both
}

@test "armv7, a line for each core" { sampled_exactly armv7 per-core; }
@test "armv7, one line for all cores" { sampled_exactly armv7 shared; }
@test "no PMU driver, a line for each core" { sampled_exactly arm64-bare per-core; }
@test "no PMU driver, one line for all cores" { sampled_exactly arm64-bare shared; }
@test "no PMU driver, a node for each type of core" { sampled_exactly arm64-bare two-types; }

@test "two types of core each get their own PMU, and the one that lacks an event is named" {
	sampled_exactly arm64 two-types --test-build mixed-cores
	assert_contains "$(<"$OUT/pmu_info")" 'cpus=0 type=arm/armv8-ca53 counters=7'
	assert_contains "$(<"$OUT/pmu_info")" 'cpus=1 type=arm/armv8-ca57 counters=3'
	load_step instructions
	assert_equal "$status" 1
	assert_contains "$stderr" 57
	assert_contains "$(<"$OUT/diagnosis")" 'CPU 1 (arm/armv8-ca57) does not implement event 0x8'
}
