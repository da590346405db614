#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# With no count or frequency, the rate follows a budget. An instruction takes 16 ns here, so the
# first rate costs about 7%, and no rate above the floor fits the automatic budget.

load ../lib/common
load ../lib/audit

setup_file() {
	boot arm64-bare --shift 4 --tools --workload split <<'GUEST'
set -e
# later RUN MS: the interrupts in so long, once the daemon has had two seconds to find the rate.
later() {
	./split 2000 >/dev/null
	cat /dev/oprofile/stats/sample_throttled >"/out/$1.throttled-first"
	before=$(cat /dev/oprofile/stats/interrupts)
	./split "$2"
	echo $(($(cat /dev/oprofile/stats/interrupts) - before)) >"/out/$1.later"
}
record ample --cpu-budget=50 ./split 1000
record floor '--cpu-budget=auto --timeline' later floor 8000
record stacks '--cpu-budget=auto --callgraph=8' later stacks 2000
record timer '--cpu-budget=auto --source=timer' later timer 2000
record two '--cpu-budget=auto --event=cycles --event=instructions' later two 2000
record tight --cpu-budget=0.2 later tight 4000
record waits '--cpu-budget=0.2 --wall --unwind=fp' later waits 6000
record counted '--cpu-budget=0.2 --event=cycles:240000' ./split 1000
record rated '--cpu-budget=0.2 --source=timer --timer-rate=4200' ./split 1000
GUEST
}

later() { cat "$OUT/$1.later"; }
is_thinned() { [[ $(report "$1" 2>&1) == *'The rate followed the CPU budget'* ]]; }

@test "a budget that is large enough, a count and a rate each leave every sample its own weight" {
	for name in ample counted rated; do
		run ! is_thinned $name
		assert_between "$(driver $name interrupts)" 3500 5000
	done
}

# The floor is met at 510 a second, less the time for which the counter stands still.
@test "the automatic budget lowers the rate to 500 samples a second and no further, with no warning" {
	assert_between "$(later floor)" 4000 4400
	for name in stacks timer; do assert_between "$(later $name)" 1000 1150; done
	for name in floor stacks timer; do is_thinned $name; done
	for name in floor timer; do assert_equal "$(driver $name sample_throttled)" 0; done
	# While opunwind reads its first tables, stacks really can cost more than --cpu-limit here.
	assert_equal "$(driver stacks sample_throttled)" "$(<"$OUT/stacks.throttled-first")"
	assert_equal "$(warnings floor --vmlinux="$("$TOP/tests/rig/board" arm64-bare --print kernel)/build/vmlinux")" ''
}

@test "several events share the floor" {
	assert_between "$(later two)" 1000 2300
}

# A sample is at least 800 instructions, so 0.2% pays for 156 a second.
@test "a budget that is given has no floor, and thins wall time too" {
	assert_between "$(later tight)" 100 700
	assert_between "$(driver waits wall_throttled)" 100 100000
}

@test "totals, shares and the audit stay true as the rate moves" {
	for name in floor stacks timer two tight waits; do assert_audited $name; done
	for name in floor stacks timer tight; do assert_accounted $name; done
	# At the floor, a sample stands for eight periods of 0.245 ms, and the handler takes up to 2%.
	assert_samples $(($(split_of floor | total_samples) / 8)) 4937..5123 2
	assert_share $(($(split_of floor | samples_of sixty) / 8)) $(($(split_of floor | total_samples) / 8)) 60 4
	assert_equal "$(split_of floor time:0- | sort)" "$(split_of floor | sort)"
}

@test "a report says how many samples were taken" {
	assert_near "$(exported floor taken)" "$(driver floor interrupts)" 20
}
