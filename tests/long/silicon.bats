#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What real PMUs and hardened kernels do and QEMU's do not, on models.

load ../lib/common
load ../lib/x86-model

setup() { OUT=$BATS_TEST_TMPDIR; }

@test "frozen event counters are refused, and lost overflows cost no samples" {
	boot arm64-bare --test-build arm-errata --workload split <<'GUEST'
set -e
load_profiler frozen=1
step frozen opcontrol --transient --start --event=instructions
step frozen_count ocount true
record cycles '' ./split 300
unload_profiler
load_profiler lossy=1
record lossy --event=instructions ./split 1000
unload_profiler
load_profiler swallows=20
record swallowed '' ./split 1000
cp /sys/module/oprofile/parameters/swallowed /out/nr_swallowed
GUEST
	for name in frozen frozen_count; do
		load_step $name
		assert_equal "$status" 1
		assert_contains "$stderr" 'the event counters of CPU 0 are forbidden to count'
	done
	assert_total cycles 100000
	assert_total lossy 100000
	assert_equal "$(driver lossy counter_rearmed)" 0
	assert_between "$(<"$OUT/nr_swallowed")" 300 600
	assert_total swallowed 100000
	assert_equal "$(driver swallowed counter_rearmed) $(driver swallowed period_missed)" '0 0'
}

@test "perf's PMUs may be hybrid, refuse guests and refuse short periods" {
	boot x86 --cpus 2 --test-module odd_pmus <<'GUEST'
set -e
insmod odd_pmus.ko
sampled_on_both() {
	for cpu in 0 1; do
		until [ "$(cat /dev/oprofile/stats/cpu$cpu/sample_received)" -gt 0 ]; do :; done
	done
}
record raw '--source=perf --event=instructions:8' sampled_on_both
cp /sys/module/odd_pmus/parameters/last_period /out
GUEST
	assert_equal "$(driver raw active_source)" perf
	assert_between "$(<"$OUT/last_period")" 32 63
}

@test "the perf source keeps its total where perf allows one sample a tick" {
	boot arm64 --workload split <<'GUEST'
set -e
echo 1 >/proc/sys/kernel/perf_event_max_sample_rate
record limited --source=perf ./split 1000
GUEST
	assert_equal "$(driver limited active_source) $(driver limited period_missed)" 'perf 0'
	symbols limited | assert_split
	# The counter stands still from each overflow until it is restarted, which takes an interrupt more.
	ran=$(<"$OUT/limited.out")
	assert_between "$(driver limited handler_ns)" 1 $((ran / 20))
	assert_samples "$(symbols limited | total_samples)" \
		"$(((ran - $(driver limited handler_ns)) / 100000))..$((ran / 100000))" 1
}

@test "Skylake's counter 3 is left out while transactions may use it" {
	boot_with_model x86 <<'GUEST'
set -e
for microcode in 1 2; do
	insmod x86_model.ko tsx_microcode=$microcode
	record tsx-$microcode '-e CYCLES:100000 -e 0x80:9000 -e 0x81:9000 -e 0x82:9000' \
		cut -d ' ' -f 4,5 /sys/module/x86_model/parameters/registers
	opcontrol --deinit
	rmmod x86_model
done
GUEST
	assert_equal "$(sed 's/=[^ ]*//g' "$OUT/tsx-1.out")" '0x0 0x530082'
	assert_equal "$(sed 's/=[^ ]*//g' "$OUT/tsx-2.out")" '0x530082 0x0'
}
