#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# As suites/realtime.bats, on other kernels; and how long the profiler can keep such a task waiting.

load ../lib/common
load ../lib/realtime
load ../lib/waits

@test "arm64, borrowing the PMU and through perf" { beside_realtime_loop arm64 pmu perf timer; }
@test "armv7, borrowing the PMU and through perf" { beside_realtime_loop armv7 pmu perf timer; }
@test "x86, where only a timer can sample the loop's wall time" { beside_realtime_loop x86 wall; }

# Only the kernel's throttling of real-time tasks lets anything else run, and it lets in no other of them.
@test "--wall dumps and stops while a real-time loop holds the only CPU" {
	OUT=$BATS_TEST_TMPDIR
	boot arm64 --shift 6 --workload realtime <<'GUEST'
set -e
opcontrol --transient --start --session-dir=/out/held --event=cycles:100000000 --wall
./realtime 0 "$(pidof ksoftirqd/0)" &
until [ "$(cut -d ' ' -f 41 /proc/$!/stat)" = 1 ]; do :; done
opcontrol --shutdown
kill $!
GUEST
	assert_equal "$(symbols held event:WALL state:running | awk 'NR == 1 { print $NF }')" hold
}

# beside_many_threads BOARD: an instruction takes a nanosecond.
beside_many_threads() {
	local worst
	OUT=$BATS_TEST_TMPDIR
	boot "$1" --memory 2048 --timeout 1200 --tools --workload waits --workload punctual <<'GUEST'
set -e
echo 20000 >/proc/sys/kernel/threads-max
# So that it would find the daemon's tables in time, if it were let.
pause=/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs
[ ! -e $pause ] || echo 200 >$pause
./waits crowd 1000000 16000 &
until grep -q '^Threads:.16011$' /proc/$!/status; do sleep 0.2; done
opcontrol --transient --start-daemon --session-dir=/out/many -e cycles:100000 --wall --timeline=2
./punctual 2 1 50 99 >/out/delays
driver_state >/out/many/driver
opcontrol --shutdown
GUEST
	sed "s/^/# $1: priority, worst delay, when: /" "$OUT/delays" >&3
	assert_equal "$(wc -l <"$OUT/delays")" 3
	while read -r _ worst _; do assert_between "$worst" 1 100000; done <"$OUT/delays"
	[[ -s $OUT/many/samples/late/profile && -s $OUT/many/samples/late.2/profile ]]
	# Sampling was on for over 4 s.
	assert_between $(($(wall_samples many '' thread:idler state:all) / 16000)) 400 6000
	assert_wall_time_is_whole many 10000000
}

@test "16,000 threads under --wall delay no real-time task by over 100,000 instructions: arm64" {
	beside_many_threads arm64
}

@test "the same on PREEMPT_RT" { beside_many_threads arm64-rt; }
