#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# python3 -m oprofile, held against cProfile and line_profiler.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

setup_file() {
	{ echo "$COUNTING" && cat; } <<-'SCRIPT' | boot_python arm64-bare arm64 3.11
		step listing python3 -m oprofile -F 10000 -l -v lines.py 200
		step reread python3 -m line_profiler lines.py.lprof
		step table python3 -m oprofile -s tottime monte_carlo.py 30000
		step twice python3 -m oprofile --calls --twice monte_carlo.py 30000
		step regions python3 regions.py
		printf 'import os\nos.chdir("/")\nif not os.fork(): raise SystemExit\n' >forks.py
		printf 'try:\n while os.wait(): pass\nexcept ChildProcessError: raise SystemExit(7)\n' >>forks.py
		step forks python3 -m oprofile --calls -o forks.pstats forks.py
		step saved ls forks.pstats
		step user as_user 'python3 -m oprofile pi.py'
		step unwritable python3 -m oprofile -o /none/file pi.py
		mv "$OPROFILE_KO" /root
		step driverless python3 -m oprofile pi.py
		step left sh -c 'ls /tmp; pidof oprofiled; cat /proc/modules'
	SCRIPT
}

# calls_of FILE FUNCTION
calls_of() {
	python3 -c 'import pstats, sys
print(*(row[1] for key, row in pstats.Stats(sys.argv[1]).stats.items() if key[2] == sys.argv[2]))' "$@"
}

@test "calls, primitive calls and each caller's count equal cProfile's" { assert_counts calls; }

@test "hits equal line_profiler's" { assert_counts hits; }

@test "pstats and gprof2dot read the file" {
	local gprof2dot
	run -0 python3 -c 'import pstats, sys
stats = pstats.Stats(sys.argv[1])
stats.print_callers("fibonacci")
stats.print_callees("is_odd")' "$OUT/recursive.ours"
	assert_contains "$output" '{built-in method builtins.max}'
	assert_contains "$output" '(is_even)'
	command -v micromamba >/dev/null || skip 'gprof2dot comes from conda-forge, through micromamba'
	gprof2dot=$("$STACKS/fetch" gprof2dot)
	python3 "$gprof2dot" -f pstats "$OUT/monte_carlo.ours" >"$WORK/graph.dot"
	assert_contains "$(<"$WORK/graph.dot")" '3000×'
	dot -Tpng -o "$WORK/graph.png" "$WORK/graph.dot"
	assert_equal "$(head -c 4 "$WORK/graph.png" | tail -c 3)" PNG
}

@test "-l -v lists two lines at 75 and 25, and line_profiler reads its file" {
	local many few
	load_step listing
	assert_contains "$output" 'Line #      Hits         Time  Per Hit   % Time  Line Contents'
	assert_contains "$stderr" 'times are CPU time'
	assert_contains "$stderr" 'counting ran meanwhile'
	# A sample is 100 microseconds.
	many=$(awk '/sum\(MANY\)/ && $2 == 200 { print int($3 / 100 + 0.5) }' <<<"$output")
	few=$(awk '/sum\(FEW\)/ && $2 == 200 { print int($3 / 100 + 0.5) }' <<<"$output")
	assert_share "$many" $((many + few)) 74.7..75.3 3 200
	assert_equal "$(grep 'sum(' "$OUT/reread.out")" "$(grep 'sum(' <<<"$output")"
}

@test "the table comes from samples alone, unless counts are asked for" {
	load_step table
	assert_contains "$output" 'Ordered by: internal time'
	assert_contains "$(grep '(sample)' <<<"$output" | tr -s ' ')" ' 0 0.0'
	assert_contains "$stderr" 'nothing was counted'
	assert_lacks "$output" recording.py
	load_step twice
	assert_equal "$(awk '/\(is_inside\)/ { print $1 }' <<<"$output")" 30000
	assert_equal "$(grep -c '^3\.1' <<<"$output")" 1
	assert_lacks "$stderr" 'counting ran meanwhile'
}

@test "run() and a with statement take one region" {
	load_step regions
	assert_equal "$status" 0
	assert_equal "$(calls_of "$OUT/run.pstats" sample)" 0
	assert_equal "$(calls_of "$OUT/with.pstats" sample)" 5000
}

@test "a program may fork, wait for all its children and change directory, and keeps its status" {
	load_step forks
	assert_equal "$status" 7
	assert_equal "$(<"$OUT/saved.out")" forks.pstats
}

@test "one line says what to do without root, a writable file or the driver, and nothing is left" {
	for pair in 'user:run this under sudo' 'unwritable:/none/file: No such file' 'driverless:oprofile.ko'; do
		load_step "${pair%%:*}"
		assert_equal "$status $output" '125 '
		assert_equal "$(wc -l <<<"$stderr")" 1
		assert_contains "$stderr" "${pair#*:}"
	done
	assert_equal "$(<"$OUT/left.out")" ''
}
