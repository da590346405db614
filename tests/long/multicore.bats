#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Four CPUs on the host's clock: losses, hotplug, and stacks made to trip the walker.
# The guest waits for counts, never for a time, so the host's load moves no pass mark.

load ../lib/common

setup_file() {
	boot arm64-nmi --cpus 4 --timeout 900 --workload split --workload loop --workload hostile \
		--workload churn <<'GUEST'
set -e
EVENT=--event=CPU_CYCLES:1000000

# await_more STATISTIC NUMBER: until it has grown by that much on every CPU.
await_more() {
	goals=
	for file in /dev/oprofile/stats/cpu[0-3]/$1; do goals="$goals $file:$(($(cat "$file") + $2))"; done
	for goal in $goals; do
		while [ "$(cat "${goal%:*}")" -lt "${goal#*:}" ]; do sleep 0.2; done
	done
}
stalled_reader() {
	daemon=$(cat /dev/oprofile/reader_pid)
	for cpu in 1 2; do taskset $cpu ./split 10000000 >/dev/null & done
	for cpu in 4 8; do taskset $cpu ./loop 100000000 & done
	kill -s STOP "$daemon"
	await_more sample_lost_overflow 250
	kill -s CONT "$daemon"
	await_more sample_stored 1000
	killall split loop
	wait
}
record stalled "$EVENT --cpu-buffer-size=64" stalled_reader

ONLINE=/sys/devices/system/cpu/cpu3/online
stored() { cat /dev/oprofile/stats/cpu3/sample_stored; }
toggle() {
	./loop 100000000 &
	for _ in $(seq 100); do
		echo 1 >$ONLINE
		before=$(stored) tries=0
		while [ "$(stored)" = "$before" ] && [ $((tries += 1)) -le 1000 ]; do taskset 8 ./split 5 >/dev/null; done
		[ "$(stored)" != "$before" ] || break
		echo sampled
		echo 0 >$ONLINE
	done
	kill $!
}
# Each toggle has every online CPU spin until all have stopped, and the host may have only two.
set_online() { for cpu in 1 2 3; do echo "$1" >/sys/devices/system/cpu/cpu$cpu/online; done; }
set_online 0
record hotplug "$EVENT" toggle
set_online 1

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

# workloads_outside PROGRAM: the busy functions of either workload that other programs were given.
workloads_outside() {
	symbols stalled --separate=lib "image-exclude:/work/$1" |
		grep -oE ' (sixty|thirty|ten|count)$' | sort -u | xargs
}

@test "after those losses, no sample is on the wrong program" {
	for pair in split:sixty loop:count; do
		assert_between "$(symbols stalled --separate=lib "/work/${pair%:*}" | samples_of "${pair#*:}")" 10 100000
	done
	assert_equal "$(workloads_outside split)" count
	assert_equal "$(workloads_outside loop)" 'sixty ten thirty'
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
