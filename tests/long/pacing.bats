#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# When samples are taken: several events, jitter, lost registers, sleep and storms.

load ../lib/common

setup_file() {
	boot arm64-bare --shift 4 --workload periodic <<'GUEST'
set -e
for phase in 0 1 2 3 4 5 6 7 8 9; do
	record "phase_$phase" --event=CPU_CYCLES:1000000 ./periodic 7000 "$phase"
done
GUEST
	boot arm64-bare --shift 3 --workload periodic <<'GUEST'
set -e
for phase in 0 1 2 3 4 5 6 7 8 9; do
	record "in_step_$phase" '--event=CPU_CYCLES:1000000 --jitter=off' ./periodic 100 "$phase"
done
GUEST
	cp "$OUT/root/work/periodic" "$OUT"
	boot arm64 --add "$OUT/periodic" --workload split --workload loop --test-module mishap <<'GUEST'
set -e
record two '--event=CPU_CYCLES:100000 --event=INST_RETIRED:100000' ./split 1000

insmod mishap.ko
cp split first && cp split last
cause() { echo "$1" >/sys/module/mishap/parameters/cause; }
around() { ./first 200 && "$@" && ./last 200; }
unannounced() { cause "$1" && ./split 200; }
suspend() { echo devices >/sys/power/pm_test && echo freeze >/sys/power/state && cause deep_idle; }
record deep_idle '' around cause deep_idle
record wipe '' around unannounced wipe
record swallow '' around unannounced swallow
echo 0 >/sys/module/suspend/parameters/pm_test_delay
record suspend '' around suspend
opcontrol --deinit

load_profiler
cd /dev/oprofile
for n in 0 1 2 3 4 5 6; do
	echo 1 >$n/enabled && echo 0x11 >$n/event && echo 1 >$n/count
done
echo 256 >backtrace_depth
cd /work
elapsed() {
	began=$(cut -d ' ' -f 1 /proc/uptime)
	"$@"
	awk -v began="$began" '{ print $1 - began }' /proc/uptime
}
step calm elapsed ./loop 200
oprofiled --session-dir=/out/storm
echo 1 >/dev/oprofile/enable
step storm elapsed ./loop 200
opcontrol --deinit
GUEST
}

@test "cycles and instructions together each give the right total and split" {
	for event in CPU_CYCLES INST_RETIRED; do
		symbols two "event:$event" | assert_split
		assert_total two 100000 "event:$event"
	done
}

@test "work in step with the sampling rate gets its true share in every phase" {
	for phase in {0..9}; do
		run -0 among brief,rest "phase_$phase"
		assert_share "$(samples_of brief <<<"$output")" "$(total_samples <<<"$output")" 10 2
	done
}

# The counter stands still in the handler, so samples drift, and about one run in ten is right
# by chance. Eight of the ten are so less than once in two million.
@test "without jitter, the same work is often far from its share" {
	local far=0
	for phase in {0..9}; do
		run -0 symbols "in_step_$phase"
		assert_between "$(total_samples <<<"$output")" 80 150
		assert_near "$(percent_of brief <<<"$output")" 10 7 || far=$((far + 1))
	done
	assert_between "$far" 3 10
}

# bursts_match NAME
bursts_match() {
	assert_samples "$(symbols "$1" /work/first | total_samples)" "$(due_in 2000)" 1
	assert_samples "$(symbols "$1" /work/last | total_samples)" "$(due_in 2000)" 1
}

@test "deep idle and suspend cost no samples, and need no repair" {
	for run in deep_idle suspend; do
		assert_equal "$(<"$OUT/$run.status")" 0
		bursts_match "$run"
		assert_equal "$(driver "$run" counter_rearmed)" 0
	done
}

@test "wiped registers and a swallowed overflow are noticed, re-armed and counted" {
	for run in wipe swallow; do
		bursts_match "$run"
		assert_equal "$(driver "$run" counter_rearmed)" 1
	done
}

@test "a count of 1 on every counter, with the deepest stacks, leaves most of the CPU free" {
	assert_between "$(<"$OUT/storm.out")" "$(<"$OUT/calm.out")" "$(awk '{ print 1.7 * $1 }' "$OUT/calm.out")"
	assert_between "$(symbols storm | percent_of count)" 75 100
}
