#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the profiler knows of its own cost, and does about it. An instruction takes a nanosecond.

load ../lib/common

setup_file() {
	boot arm64-bare --tools --workload split <<'GUEST'
set -e
record usual --event=CPU_CYCLES:100000 ./split 1200
record dense --event=CPU_CYCLES:10000 ./split 1400
# A short copy keeps the handler clear of the limit, so that only unwinding can pass it.
record unwound '--event=CPU_CYCLES:50000 --callgraph=16 --unwind=tables --stack-copy-size=256 --cpu-limit=8' ./split 2500
record brief --event=CPU_CYCLES:10000000 ./split 100
echo 1 >/sys/module/oprofile/parameters/time_every_sample
record timed --event=CPU_CYCLES:10000000 ./split 100
GUEST
}

handler_ns_a_sample() { echo $(($(driver "$1" handler_ns) / $(driver "$1" interrupts))); }

@test "a report says when the profiler took over 5%, and how much" {
	assert_lacks "$(warnings usual)" 'the profiler itself'
	run -0 warnings dense
	assert_contains "$output" 'Raise the count.'
	# The counter stands still for most of a sample, which is 1,000 to 1,500 instructions.
	assert_between "$(sed -n 's/.*the profiler itself took about \([0-9]*\)%.*/\1/p' <<<"$output")" 8 16
}

@test "unwinding counts towards the CPU limit, and the shares stay true" {
	# The handler alone is within 8% of 50,000.
	assert_between "$(handler_ns_a_sample unwound)" 1000 3999
	assert_contains "$(warnings unwound)" throttled
	assert_equal "$(driver usual sample_throttled)" 0
	split_of unwound | unweighted unwound | assert_split
	assert_accounted unwound
}

@test "time_every_sample times a run that is too short for one in 64" {
	assert_between "$(driver brief interrupts)" 5 63
	assert_equal "$(driver brief longest_sample_ns)" 0
	assert_between "$(driver timed interrupts)" 5 63
	assert_between "$(driver timed longest_sample_ns)" 200 10000
}
