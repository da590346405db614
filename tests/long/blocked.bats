#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What threads wait for, and software events: on other boards, beside perf, and in a suspicious kernel.

load ../lib/common
load ../lib/waits
load ../lib/blocked
load ../lib/faults

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# on_board BOARD [OPTION...] <MORE
on_board() {
	local more
	more=$(cat)
	{ cat && echo "$more"; } <<'GUEST' | boot "$@" --shift 4 --timeout 300 --tools --workload blocked --workload faults
set -e
opcontrol --init
ophelp -c arm/armv7 >/out/other-events; ophelp >/out/events
ifconfig lo up
cd /tmp
step objects operf -d /out/objects -F 10 --wall=100 --top=0 /work/blocked objects 1500
step spinning operf -d /out/spinning -F 10 --wall=100 --top=0 /work/blocked spinning 400
step reuse operf -d /out/reuse -F 10 --wall=250 --unwind=fp --top=0 /work/blocked reuse 1600
step faults operf -d /out/faults -g -e page-faults:1 --top=0 /work/faults memory
step switches operf -d /out/switches -g -e context-switches:1 --top=0 /work/faults moves
GUEST
	assert_objects objects
	assert_sockets objects
	assert_holder objects 'asleep in sleep_until, at clock.h:*, from doze, from hold_in_turns*: sleep'
	assert_kept_locks objects
	assert_holder spinning 'running in *grind, from hold_in_turns*'
	assert_no_decoy reuse
	assert_faults faults
	assert_equal "$(grep -c ^PAGE_FAULTS: "$OUT/events") $(grep -c ^PAGE_FAULTS: "$OUT/other-events")" '1 0'
	assert_between "$(inclusive switches CONTEXT_SWITCHES nap)" 120 300
}

@test "waits and faults on x86" { on_board x86 </dev/null; }

@test "the same on ARMv7, where the faults agree with perf's" {
	local name
	on_board armv7 --package linux-perf <<'GUEST'
step record perf record -q -B -N -e page-faults -c 1 -o perf.data /work/faults memory
step perf perf report -i perf.data -n --stdio --sort=symbol
GUEST
	for name in tables fonts; do
		assert_near "$(inclusive faults PAGE_FAULTS $name)" "$(awk -v name=$name '$4 == name { print $2 }' "$OUT/perf.out")" 600
	done
}

# The rig fails at any complaint of the kernel's. The host's clock makes the races real.
@test "under KASAN and lockdep, reused descriptors get no wrong name, and a CPU that comes back has its events" {
	boot arm64-debug --cpus 2 --timeout 1800 --workload blocked --workload waits --workload faults <<'GUEST'
set -e
cd /tmp
step start opcontrol --transient --start --session-dir=/out/reuse --event=cycles:10000000 --wall=250
step reuse /work/blocked reuse 20000
step stop opcontrol --shutdown
step restart opcontrol --transient --start --session-dir=/out/all --event=cycles:10000000 --wall=200 --timeline --separate=cpu \
	--event=page-faults:20 --event=major-faults --event=context-switches:2 --event=cpu-migrations
step objects /work/blocked objects 3000
step spinning /work/blocked spinning 3000
step churn /work/waits churn 3000
echo 0 >/sys/devices/system/cpu/cpu1/online
echo 1 >/sys/devices/system/cpu/cpu1/online
sleep 1
step moves taskset 2 /work/faults moves
step unload opcontrol --deinit
grep -q 'debug_locks: *1' /proc/lockdep_stats
GUEST
	assert_no_decoy reuse
	assert_between "$(report all --format=folded event:CONTEXT_SWITCHES cpu:1 process:faults 2>/dev/null | wc -l)" 1 1000
	assert_contains "$(waits all thread:locker)" 's held by blocked, running in '
}
