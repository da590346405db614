#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Why threads waited, on a kernel with no perf or tracepoints.

load ../lib/common
load ../lib/waits

setup_file() {
	record_waits arm64-bare --shift 4
	VMLINUX=--vmlinux=$("$TOP/tests/rig/board" arm64-bare --print kernel)/build/vmlinux
	export VMLINUX
}

@test "20% computing, 50% asleep and 30% on a lock are found by stack, among 100 idle threads" {
	assert_wall_shares "$VMLINUX"
}

@test "two busy threads on one CPU each wait for it half the time" {
	assert_rivals_share_a_cpu
}

# A tick then comes about every 100 ms, and a thread's two ends are each known to within one.
@test "past --cpu-limit, wall time is sampled less often, and totals stay true" {
	local total
	total=$(wall_samples thinned '' thread:ticker)
	assert_between "$total" 90000 110000
	assert_between "$(wall_samples thinned ';ticker;nap;' state:asleep)" $((total * 8 / 10)) "$total"
	assert_between "$(driver thinned wall_throttled)" $((total * 9 / 10)) 100000000
	# Of about 10.5 s.
	assert_between $(($(driver thinned wall_ns) / 1000000)) 100 560
	assert_wall_time_is_whole thinned 1000000
}

@test "threads that sleep throughout are left out, and that is said, unless they are asked for" {
	# They do wait for the CPU as they start and end.
	assert_equal "$(wall_samples shares ';idler;' state:asleep)" 0
	assert_contains "$(warnings shares)" 'slept throughout'
	assert_samples $(($(wall_samples shares ';idler;' state:all) / 100)) 3000..3040 1
	assert_equal "$(wall_samples shares ';idler;' thread:idler)" "$(wall_samples shares ';idler;' thread:idler state:all)"
}

# At the dump, that wait had lasted for all of the recording so far, as the idlers' had.
@test "a first wait that turns out to be 40% of the recording is shown, in the totals and the timeline" {
	local part
	for part in session:current time:0-; do
		assert_between "$(wall_samples late ';late_starter;nap;' state:asleep $part)" 150 170
		assert_equal "$(wall_samples late ';idler;' state:asleep $part)" 0
	done
	assert_equal "$(wall_samples late ';late_starter;' state:dormant)" 0
	assert_between "$(wall_samples late ';idler;' state:dormant)" 1150 1230
	# Their tids were kept only to judge by.
	assert_lacks "$(report late -l event:WALL state:all 2>/dev/null)" tid:
}

@test "operf --wall prints each thread's time by state, and where it waited" {
	load_step shares
	assert_equal "$status" 0
	assert_contains "$stderr" 'running  runnable asleep   io       thread'
	assert_contains "$stderr" '% asleep in take_lock, at waits.c:'
	assert_contains "$(report shares --by=thread event:WALL 2>/dev/null)" '% asleep in nap, at '
	assert_lacks "$stderr" 'operf --wall shows'
}

@test "operf gives no CPU time for a process that ended before its command" {
	load_step outlived
	[[ ${stderr##*$'\n'} =~ ^1\.[0-9]+\ s\ elapsed\;\ process\ [0-9]+\ ended ]]
}

@test "operf ends with elapsed and CPU time, and suggests --wall when most was waiting" {
	load_step unexplained
	[[ ${stderr##*$'\n'} =~ ^0\.[56][0-9]\ s\ elapsed,\ 0\.1[0-9]\ s\ on\ a\ CPU\ \([23][0-9]%\)\;\ operf\ --wall ]]
}

@test "state: needs wall time" {
	run -1 report "$TOP/tests/formats/session-1" state:asleep
	assert_contains "$output" 'needs a profile taken with --wall'
	run -1 report shares state:dozing
	assert_contains "$output" 'state: takes running'
}
