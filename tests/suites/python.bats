#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# CPython under -X perf on the arm64 board, held against cProfile.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

setup_file() {
	boot_python arm64 arm64 <<-'SCRIPT'
		operf -g -e CPU_CYCLES:100000 -d /out/pi python3.13 -X perf pi.py 30000
		python3.13 -m cProfile -o /out/cProfile pi.py 10000
	SCRIPT
}

@test "Python stacks are whole, with their files, mixed with C frames" {
	assert_python_stacks_whole
	run -0 --separate-stderr report pi -c -i throw_dart
	assert_contains "$(tr -s ' ' <<<"$output")" " pi.py throw_dart [self]"
	assert_contains "$output" _PyEval_EvalFrameDefault
}

@test "with --fold-python, functions rank by cumulative time as cProfile ranks them" {
	report pi --format=pstats --fold-python -o "$WORK/sampled"
	assert_equal "$(ranking "$OUT/cProfile" | wc -l)" 5
	# main does nothing but call estimate, so their samples may tie.
	assert_equal "$(ranking "$WORK/sampled" | grep -v main)" "$(ranking "$OUT/cProfile" | grep -v main)"
	assert_contains "$(ranking "$WORK/sampled" | head -n 2)" "$(ranking "$OUT/cProfile" | head -n 1)"
}

@test "with --fold-python, self time is the Python function's" {
	run -0 --separate-stderr report pi --format=folded --fold-python
	assert_equal "$(awk '{ print $NF, $0 }' <<<"$output" | sort -rn | sed -n '1s/^[0-9]* \(.*\) .*/\1/p')" \
		"python3.13;<module> (pi.py);main (pi.py);estimate (pi.py);throw_dart (pi.py);next_seed (pi.py)"
}
