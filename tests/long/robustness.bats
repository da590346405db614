#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The driver under KASAN, kmemleak, lockdep and PREEMPT_RT, and with allocations failing.

load ../lib/common
load ../lib/races

setup() { OUT=$BATS_TEST_TMPDIR; }

@test "random use leaves no warning and no leak under KASAN, kmemleak and lockdep" {
	race arm64-debug 180
	[[ -e $OUT/leaks ]]
}

@test "random use leaves no warning on PREEMPT_RT" {
	race arm64-rt 90
}

@test "PREEMPT_RT gives 60/30/10 from the PMU and from the timer" {
	boot arm64-rt --shift 2 --workload split <<'GUEST'
record pmu --event=CPU_CYCLES:500000 ./split 4000
record timer '--source=timer --timer-rate=2000' ./split 4000
GUEST
	for source in pmu timer; do
		assert_equal "$(driver "$source" active_source)" "$source"
		symbols "$source" | assert_split 8
		assert_total "$source" 500000
	done
}

@test "1,000 cycles of loading, sampling and unloading leak nothing" {
	boot arm64-debug --timeout 3000 --workload reload <<'GUEST'
set -e
mkdir /dev/oprofile
cycles() {
	./reload "$1"
	sleep 2
	awk '/^(VmallocUsed|Percpu)/ { sum += $2 } END { print sum }' /proc/meminfo
}
cycles 20 >/out/before
cycles 1000 >/out/after
scan_for_leaks
GUEST
	assert_near "$(<"$OUT/after")" "$(<"$OUT/before")" 512
}

@test "each allocation of loading, mounting and opening can fail, and is unwound" {
	boot arm64-debug --cpus 2 --timeout 3000 --allow-traces --workload starve --workload split <<'GUEST'
set -e
mount -t debugfs debugfs /sys/kernel/debug
for kind in failslab fail_page_alloc; do
	echo 0 >/sys/kernel/debug/$kind/verbose
	echo N >/sys/kernel/debug/$kind/ignore-gfp-wait
done
mkdir /dev/oprofile
./starve >/out/failures
record afterwards --event=CPU_CYCLES:1000000 ./split 500
opcontrol --deinit
scan_for_leaks
GUEST
	cat "$OUT/failures"
	for stage in load mount auto pmu perf; do
		assert_between "$(sed -n "s/^$stage //p" "$OUT/failures")" 1 100000
	done
	assert_equal "$(driver afterwards active_source)" pmu
	assert_accounted afterwards
}

# On this kernel an interrupt costs many times what the self-test measures. The rig fails
# the boot on an RCU stall.
@test "the perf source at its shortest period starves no CPU" {
	boot arm64-debug --cpus 4 --timeout 600 --workload split <<'GUEST'
set -e
load_profiler
cd /dev/oprofile
echo perf >source && echo 1 >0/enabled && echo 0x11 >0/event && echo 1000 >0/count
for depth in 0 256 0 256; do
	echo $depth >backtrace_depth
	(echo 1 >enable && /work/split 2000 && echo 0 >enable) <buffer
done
cp stats/sample_throttled /out
GUEST
	(($(<"$OUT/sample_throttled") > 0))
}
