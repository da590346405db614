#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Python that is started by a script, forked, hung, threaded or asynchronous, on a kernel without perf.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python
load ../lib/python-services

setup_file() {
	local name
	mkdir -m 755 "$WORK/srv"
	for name in open secret; do echo "for _ in range(30000): pass  # $name-text" >"$WORK/srv/$name.py"; done
	chmod 644 "$WORK/srv/open.py" && chmod 600 "$WORK/srv/secret.py"
	printf '%s\n' "$SERVICES_START" "$SERVICES_OF_A_VERSION" "$SERVICES" \
		'step claims operf --top=0 -d /out/claims -F 4000 python3 -S claims.py /srv/open.py /srv/secret.py' |
		boot_python arm64-bare arm64 3.11 --shift 2 --timeout 300 --workload waits --add "$WORK/srv:srv"
}

@test "a script that starts Python needs no option, and Python's first samples have their frames" { assert_started; }

@test "operf -p on a server's parent has its forked worker's frames and CPU time" { assert_prefork; }

@test "threads that blocked before the recording have frames in every sample" { assert_hung hung; }

@test "so they do where libpython is mapped again, behind a hundred other mappings" { assert_hung remapped; }

@test "a subinterpreter's frames are inside those of its caller" { assert_nested; }

@test "threads have Python's names, and three that compute wait two thirds of the time for the GIL" { assert_gil; }

@test "asyncio's tasks have their chains of coroutines, apart from the thread's time" { assert_tasks; }

@test "neither a page nor an archive copies a Python file that its process's user could not read" {
	cd "$BATS_TEST_TMPDIR"
	loudly oparchive --session-dir="$OUT/claims" --root="$OUT/root" -o archive >/dev/null 2>warnings
	report claims --format=html -o page.html 2>/dev/null
	assert_equal "$(grep -rl open-text page.html archive | wc -l) $(grep -rl secret-text page.html archive | wc -l)" '2 0'
	assert_contains "$(<warnings)" 'secret.py could not read it'
}

@test "opstack -p gives the lines of two deadlocked threads" { assert_stacks_of_deadlock; }

@test "opstack -p serves a C program, says when there is no such process, and leaves nothing" {
	load_step native
	assert_contains "$output" '"worker", '
	assert_contains "$output" '    worker (waits'
	load_step absent
	assert_equal "$status $stderr" '1 opstack: no process is called "nothing"'
	assert_equal "$(<"$OUT/left.out")" said
}

@test "flat reports show what operf showed, unless they name a program or are told not to" {
	assert_equal "$(symbols prefork | awk 'NR == 1 { print $NF }')" render
	assert_contains "$(report prefork 2>/dev/null)" prefork.py
	assert_contains "$(symbols prefork --fold-python=no)" _PyEval_EvalFrameDefault
	assert_contains "$(symbols prefork python3.11)" _PyEval_EvalFrameDefault
}

# annotate_edited SED_SCRIPT FILE: the warnings on a copy of the board's FILE.
annotate_edited() {
	sed "$1" "$OUT/root$2" >"$BATS_TEST_TMPDIR/${2##*/}"
	{ loudly opannotate --session-dir="$OUT/hung" --root="$OUT/root" --source event:WALL state:all \
		"$BATS_TEST_TMPDIR/${2##*/}" >/dev/null; } 2>&1
}

@test "a script that has changed since is noticed, and a library whose lines have moved" {
	local file
	for file in /work/hung.py /usr/lib/python3.11/threading.py; do
		assert_lacks "$(annotate_edited '' $file)" 'has changed'
		assert_contains "$(annotate_edited '1s/^/import os\n/' $file)" "${file##*/} has changed since it was run"
	done
	assert_contains "$(annotate_edited 's/journal.acquire/journal.release/' /work/hung.py)" 'has changed'
}
