#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Every version of CPython and every board, and interpreters that are not what they claim.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# check BOARD ARCH VERSION ROUNDS SAMPLES
check() {
	[[ $3 == 3.@(9|11|13) ]] || command -v micromamba >/dev/null || skip 'this version needs micromamba'
	boot_python "$1" "$2" "$3" --timeout 1200 <<-SCRIPT
		sleep 3
		step alone operf -d /out/alone --python -F 20000 --cpu-limit=50 python3 chain.py $4
		step entries operf -d /out/entries --python -F 20000 --cpu-limit=50 python3 entries.py 100000
		step mixed operf -d /out/mixed -g -F 2000 python3 chain.py 1500
		step recompile operf -d /out/recompile --python -F 10000 python3 recompile.py 200
		step lines operf -d /out/lines -F 10000 python3 lines.py 200
		$COUNTING
	SCRIPT
	assert_chain alone "$5"
	# It does little but link frames, and so has more cuts than a real program.
	assert_chain entries 5000 95 97
	folded_python mixed | "$JUDGE" chain
	assert_contains "$(report mixed --format=folded)" ';leaf (chain.py);_PyEval_EvalFrameDefault'
	assert_lacks "$(warnings mixed --sort=inclusive --verbose)" 'chain.py: '
	assert_recompiled recompile
	assert_lines lines 200
	assert_counts calls
	[[ ! -e $OUT/root/usr/bin/kernprof ]] || assert_counts hits
}

@test "3.11 on arm64 without perf" { check arm64-bare arm64 3.11 36000 100000; }
@test "3.11 on ARMv7" { check armv7 armhf 3.11 36000 100000; }
@test "3.11 on x86-64" { check x86 amd64 3.11 40000 100000; }
@test "3.9 on ARMv7" { check armv7 armhf 3.9 4000 10000; }
@test "3.10 on x86-64" { check x86 amd64 3.10 4000 10000; }
@test "3.12 on x86-64" { check x86 amd64 3.12 5000 10000; }
@test "3.13 on arm64" { check arm64 arm64 3.13 4000 10000; }
@test "3.14 on x86-64" { check x86 amd64 3.14 6000 10000; }
@test "3.15 on x86-64" { check x86 amd64 3.15 6000 10000; }

# check_times BOARD ARCH
check_times() {
	boot_python "$@" 3.11 <<<"$TIMING"
	assert_shares
}

@test "the package's shares are the bare program's on arm64" { check_times arm64 arm64; }
@test "the package's shares are the bare program's on ARMv7" { check_times armv7 armhf; }
@test "the package's shares are the bare program's on x86-64" { check_times x86 amd64; }

@test "hits, calls and times cover the same naps: in a fork, a child and a thread that outlives the script" {
	local lines
	boot_python x86 amd64 3.13 <<-'SCRIPT'
		sleep 3
		python3 -m oprofile -l -o /out/lines workers.py
		python3 -m oprofile --calls -o /out/calls workers.py
	SCRIPT
	lines=$(judge_python lines "$OUT/lines")
	assert_equal "$(awk 'END { print $1, $3 }' <<<"$lines")" 'nap 6'
	assert_between "${lines##* }" 1.45 1.7
	assert_equal "$(calls_of "$OUT/calls" nap)" 4
	assert_between "$(seconds_of "$OUT/calls" nap)" 1.45 1.7
	# The worker's nap is no part of the call that forked it.
	assert_between "$(awk '$1 == "launch" { sum += $4 } END { print sum }' <<<"$lines")" 0 0.2
	assert_between "$(seconds_of "$OUT/calls" launch)" 0 0.2
}

@test "a hostile state causes no hang and no warning in an NMI" {
	boot_python arm64-nmi arm64 3.11 --timeout 900 <<-'SCRIPT'
		for minor in 9 11 12 13; do
			step $minor operf -d /out/$minor -g -e cycles:50000 ./python3.$minor-impostor 600
		done
	SCRIPT
	for minor in 9 11 12 13; do
		load_step $minor
		assert_equal "$status" 0
		assert_contains "$(report $minor --format=folded)" '[stack cut: interpreter]'
	done
}
