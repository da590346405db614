#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# PMU interrupts as real boards wire them, on a model of the lines, and mixed types of core.
# Needs an idle host, as its guests have two CPUs and follow the host's clock.

load ../lib/common

setup() { OUT=$BATS_TEST_TMPDIR; }

# run_on_each_cpu BOARD WIRING [OPTION...]
run_on_each_cpu() {
	boot "$1" --cpus 2 --wiring "$2" --workload split --test-module wiring "${@:3}" <<'GUEST'
set -e
insmod wiring.ko
running_ms() { echo $(($(cut -d , -f $(($1 + 1)) /sys/module/wiring/parameters/running_us) / 1000)); }
# On a busy host it takes more than one run to get five seconds of the CPU.
work_on() {
	ran=0 asked=0
	while [ $ran -lt 5000 ]; do
		began=$(running_ms "$1")
		ns=$(taskset $((1 << $1)) ./split 6000 2)
		ran=$((ran + $(running_ms "$1") - began)) asked=$((asked + ns / 1000000))
	done
	echo "$ran $asked" >"/out/ms_on_$1"
}
in_turn() { work_on 0 && work_on 1; }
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
}

sampled_exactly() {
	run_on_each_cpu "$@" --shift 3
	for cpu in 0 1; do
		split_of both "cpu:$cpu" | assert_split 16
		assert_samples "$(split_of both "cpu:$cpu" | total_samples)" 5850..6050 1
	done
}

# On a counted clock QEMU starves a CPU that another waits for, as it does for a shared line
# and in ARMv7's boot. These follow the host's clock, so the samples due are those of the
# time for which the host let the CPU run, less up to a fifth for its interrupts.
sampled_roughly() {
	run_on_each_cpu "$@"
	for cpu in 0 1; do
		read -r ran asked <"$OUT/ms_on_$cpu"
		run -0 split_of both "cpu:$cpu"
		assert_share "$(samples_of sixty <<<"$output")" "$(total_samples <<<"$output")" 57..63 5
		assert_samples "$(total_samples <<<"$output")" "$((ran * 4 / 5))..$asked"
	done
	assert_accounted both
}

@test "armv7, a line for each core" { sampled_roughly armv7 per-core; }
@test "armv7, one line for all cores" { sampled_roughly armv7 shared; }
@test "no PMU driver, a line for each core" { sampled_exactly arm64-bare per-core; }
@test "no PMU driver, one line for all cores" { sampled_roughly arm64-bare shared; }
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
