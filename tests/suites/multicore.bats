#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Four CPUs on the host's clock: losses, hotplug, and stacks made to trip the walker.

load ../lib/common

setup_file() {
	boot arm64-nmi --cpus 4 --timeout 900 --workload split --workload loop --workload hostile \
		--workload churn <<'GUEST'
set -e
EVENT=--event=CPU_CYCLES:1000000

stalled_reader() {
	daemon=$(cat /dev/oprofile/reader_pid)
	for cpu in 1 2; do taskset $cpu ./split 6000 >/dev/null & done
	for cpu in 4 8; do taskset $cpu timeout 6 ./loop 100000 & done
	kill -s STOP "$daemon"
	sleep 5
	kill -s CONT "$daemon"
	wait
}
record stalled "$EVENT --cpu-buffer-size=64" stalled_reader

ONLINE=/sys/devices/system/cpu/cpu3/online
stored() { cat /dev/oprofile/stats/cpu3/sample_stored; }
toggle() {
	./loop 1000000 &
	for _ in $(seq 100); do
		echo 1 >$ONLINE
		before=$(stored) tries=0
		while [ "$(stored)" = "$before" ] && [ $((tries += 1)) -le 20 ]; do taskset 8 ./split 5 >/dev/null; done
		[ "$(stored)" = "$before" ] || echo sampled
		echo 0 >$ONLINE
	done
	kill $!
}
echo 0 >$ONLINE
record hotplug "$EVENT" toggle
echo 1 >$ONLINE

hostile_load() { ./churn 2 & ./hostile 400 && wait $!; }
record hostile '--event=CPU_CYCLES:200000 --callgraph=256' hostile_load
opcontrol --deinit
GUEST
}

@test "with the smallest ring and a stalled daemon, taken = stored + lost, and the report says so" {
	lost=$(driver stalled sample_lost_overflow)
	assert_between "$lost" 1000 1000000
	assert_accounted stalled
	assert_contains "$(warnings stalled)" "$lost of $(driver stalled sample_received) samples"
	assert_equal "$(cat "$OUT"/stalled/samples/current/stats/cpu*/sample_lost_overflow | paste -s -d + | bc)" "$lost"
}

@test "after those losses, no sample is on the wrong program" {
	for pair in split:sixty loop:count; do
		assert_between "$(symbols stalled --separate=lib "/work/${pair%:*}" | samples_of "${pair#*:}")" 10 100000
	done
	assert_equal "$(symbols stalled --separate=lib image-exclude:/work/split | grep -cE ' (sixty|thirty|ten)$')" 0
	assert_equal "$(symbols stalled --separate=lib image-exclude:/work/loop | grep -cE ' (count|descend)$')" 0
}

@test "a CPU that starts offline and is toggled 100 times is sampled each time" {
	assert_equal "$(grep -c sampled "$OUT/hotplug.out")" 100
	assert_accounted hotplug
}

@test "garbage, cyclic and unmapped frames, signals and threads are sampled without harm" {
	assert_equal "$(<"$OUT/hostile.status")" 0
	assert_equal "$(driver hostile interrupt)" nmi
	for function in garbage cyclic unmapped; do
		assert_between "$(symbols hostile | samples_of "$function")" 1 1000000
	done
	assert_between "$(driver hostile backtrace_aborted)" 10 1000000
	assert_accounted hostile
}
