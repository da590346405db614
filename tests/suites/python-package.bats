#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The times that the package gives, on a board. python-command.bats has what needs no samples.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

setup_file() {
	{ echo rounds=3 && echo "$TIMING" && cat; } <<-'SCRIPT' | boot_python arm64-bare arm64 3.11
		step listing python3 -m oprofile --cpu -F 10000 -l -v lines.py 200
		step reread python3 -m line_profiler lines.py.lprof
		step table python3 -m oprofile -s tottime monte_carlo.py 30000
		step twice python3 -m oprofile --calls --twice monte_carlo.py 30000
		step regions python3 regions.py
		step _exit python3 -m oprofile --cpu -o /out/_exit.pstats end.py _exit
		step term python3 -m oprofile -o /out/term.pstats end.py setuid term
		step abandoned python3 -c 'import oprofile, os; oprofile.Profile().enable(); os._exit(0)'
		until [ -z "$(ls /tmp)" ]; do sleep 1; done
		printf 'import os\nos.chdir("/")\nif not os.fork(): raise SystemExit\n' >forks.py
		printf 'import threading, time\ndef late(): time.sleep(0.25)\n' >>forks.py
		printf 'threading.Thread(target=late).start()\n' >>forks.py
		printf 'try:\n while os.wait(): pass\nexcept ChildProcessError: raise SystemExit(7)\n' >>forks.py
		step forks python3 -m oprofile --calls -o forks.pstats forks.py
		step saved ls forks.pstats
		cp forks.pstats /out
		step user as_user 'python3 -m oprofile pi.py'
		step unwritable python3 -m oprofile -o /none/file pi.py
		mv "$OPROFILE_KO" /root
		step driverless python3 -m oprofile pi.py
		step left sh -c 'ls /tmp; pidof oprofiled; cat /proc/modules'
	SCRIPT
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
	assert_contains "$stderr" 'times are elapsed time'
	assert_lacks "$output" 'function calls'
	assert_lacks "$output" recording.py
	load_step twice
	assert_equal "$(awk '/\(is_inside\)/ { print $1 }' <<<"$output")" 30000
	assert_equal "$(grep -c '^3\.1' <<<"$output")" 1
	assert_lacks "$stderr" 'counting ran meanwhile'
}

@test "run() and a with statement take one region, which may be empty or give up root" {
	load_step regions
	assert_equal "$status" 0
	assert_equal "$(calls_of "$OUT/run.pstats" sample)" 0
	assert_equal "$(calls_of "$OUT/with.pstats" sample)" 5000
	assert_between "$(seconds_of "$OUT/with.pstats" sleep)" 0.24 0.3
}

@test "sleeping, importing, a child and built-ins take the shares that the bare program timed" { assert_shares; }

@test "os._exit, SIGTERM and giving up root leave a result, and --cpu leaves out waiting" {
	load_step term
	assert_equal "$status" 143
	assert_between "$(seconds_of "$OUT/term.pstats" nap)" 0.24 0.3
	load_step _exit
	assert_equal "$status" 4
	assert_between "$(seconds_of "$OUT/_exit.pstats" nap)" 0 0.02
}

@test "a program may fork, wait for all its children and change directory, and keeps its status" {
	load_step forks
	assert_equal "$status" 7
	assert_equal "$(<"$OUT/saved.out")" forks.pstats
}

@test "a thread that outlives the script is waited for" {
	assert_equal "$(calls_of "$OUT/forks.pstats" late)" 1
	assert_between "$(seconds_of "$OUT/forks.pstats" late)" 0.24 0.3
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
