#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Agreeing with perf, and sharing the PMU with it.

load ../lib/common

setup_file() {
	boot arm64 --package linux-perf --package sqlite3 --add "$TOP/tests/demo/orders" \
		--workload split <<'GUEST'
set -e
perf_samples() {
	perf record -q -a -N -e cycles -c 100000 "$@" >/dev/null
	perf report --stats | awk '/SAMPLE events/ { print $3; exit }'
}
step before perf_samples ./split 200

perf_samples ./orders 8 >/dev/null
step perf_report perf report --stdio -q --sort symbol
record orders '' ./orders 8

record forced --source=perf ./split 1000

perf stat -a -e cycles -o /out/stat.txt -x , sh -c '. /rig/functions.sh; record in_use "" ./split 1000'
record intruded '' perf stat -a -e cycles -e instructions -o /dev/null ./split 1000

opcontrol --deinit
step after perf_samples ./split 200
GUEST
}

# Two samplings of a 24% share differ by a standard deviation of 100 * sqrt(2 * 0.24 * 0.76 / N)
# points. It takes 23,100 samples to make 2 points five of those.
@test "sqlite3's ten hottest functions agree with perf, within 2 points each" {
	symbols orders >"$OUT/orders.report"
	assert_between "$(total_samples <"$OUT/orders.report")" 23100 1000000
	run -0 "$TOP/tests/bench/widest-gap" "$OUT/orders.report" "$OUT/perf_report.out"
	assert_between "$output" 0 2
	assert_between "$(percent_of sqlite3VdbeExec <"$OUT/orders.report")" 10 90
}

@test "after --deinit, perf samples as before" {
	assert_near "$(<"$OUT/before.out")" 2000 150
	assert_near "$(<"$OUT/after.out")" "$(<"$OUT/before.out")" 40
}

@test "the perf source gives 60/30/10 and the right total" {
	assert_equal "$(driver forced active_source)" perf
	symbols forced | assert_split
	assert_total forced 100000
}

@test "a PMU that perf is using is left to it, and the reason is given" {
	assert_equal "$(driver in_use active_source)" perf
	assert_contains "$(warnings in_use)" 'in use by perf'
	symbols in_use | assert_split
	assert_contains "$(<"$OUT/stat.txt")" ,100.00,
}

@test "perf, started in the middle of a profile, does not spoil it" {
	assert_equal "$(driver intruded active_source)" pmu
	split_of intruded | assert_split
	assert_samples "$(split_of intruded | total_samples)" "$(due_in 10000)" 1
}

# perf lowers the limit once its interrupts average 2,500 ns.
@test "long samples leave perf's limit on its rate as it was" {
	boot arm64 --tools --package sqlite3 --add "$TOP/tests/demo/orders" <<-'GUEST'
		set -e
		echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
		opcontrol --start --callgraph=16 --unwind=tables --event=CPU_CYCLES:500000
		./orders 1
		cp /dev/oprofile/stats/longest_sample_ns /out
		cat /proc/sys/kernel/perf_event_max_sample_rate >/out/rate
	GUEST
	assert_between "$(<"$OUT/longest_sample_ns")" 5000 100000
	assert_equal "$(<"$OUT/rate")" 100000
}
