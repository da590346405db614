#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The package on the host, with a stand-in for the recorder: how it installs, runs a program and counts.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

VENV=$BATS_FILE_TMPDIR/venv

make_python() { env -u MAKEFLAGS -u MAKELEVEL make -s -C "$TOP" O="$BATS_FILE_TMPDIR/build" CFLAGS=-O0 "$@"; }

setup_file() {
	local site
	/usr/bin/python3 -m venv --without-pip "$VENV"
	PATH=$VENV/bin:$PATH make_python install-python
	site=$(echo "$VENV"/lib/python3*/site-packages)
	cp "$TOP/tests/python/unsampled.py" "$site"
	echo 'from unsampled import Recording, check_tools' >>"$site/oprofile/recording.py"
	mkdir "$OUT"
	cp "$TOP"/tests/python/programs/*.py "$OUT"
	(cd "$OUT" && PATH=$VENV/bin:$PATH PYTHONPATH=/usr/lib/python3/dist-packages sh -c "${COUNTING//\/out/$OUT}")
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$TOP"/tests/python/programs/*.py .
	sed -i 's/sleep(0.25)/sleep(0)/' end.py workers.py
}

profile() { "$VENV/bin/python" -m oprofile "$@"; }
hits_of() { judge_python lines "$1" | cut -d ' ' -f 1,3 | xargs; }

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

@test "pip installs the folder into a virtual environment, with the project's version" {
	cp -r "$TOP/userland/python" folder
	/usr/bin/python3 -m venv --without-pip --system-site-packages venv
	CFLAGS=-O0 venv/bin/python -m pip install -q --no-index --no-build-isolation --no-cache-dir ./folder
	venv/bin/python -c 'import oprofile.counts'
	ls venv/lib/python3*/site-packages/oprofile/{py.typed,startup/sitecustomize.py}
	ls -d venv/lib/python3*/site-packages/"oprofile-$(sed -n 's/^VERSION := //p' "$TOP/Makefile").dist-info"
}

@test "a cross-install imports on Buildroot's layout, which keeps only bytecode" {
	local include
	include=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
	cp -r "$include" .
	cp /usr/include/*-linux-gnu/"${include##*/}/pyconfig.h" "${include##*/}"
	/usr/bin/python3 -m venv --without-pip root/usr
	make_python install-python PYTHON_INCLUDE="$PWD/${include##*/}" DESTDIR="$PWD/root"
	/usr/bin/python3 -m compileall -q -b -s "$PWD/root" -p / "$PWD/root/usr/lib"
	find root -name '*.py' -delete
	root/usr/bin/python -c 'import oprofile.counts, oprofile.samples as samples
assert samples.is_ours((oprofile.run.__code__.co_filename, 1, "run"))'
}

@test "the program starts with the modules, options and arguments that Python would give it" {
	local options expected
	cat >start.py <<-'PROGRAM'
		import sys
		print(sys.argv, sys.path[0], sys.flags.optimize, sys.stdout.write_through, sorted(globals()))
		own = "oprofile", "unsampled", "line_profiler", "__future__", "linecache"
		print(sorted(name for name in sys.modules if not name.startswith(own)))
	PROGRAM
	expected=$("$VENV/bin/python" -O -u start.py -v 'a b')
	for options in '' --calls -l; do
		# shellcheck disable=SC2086
		assert_equal "$("$VENV/bin/python" -O -um oprofile $options -o result start.py -v 'a b' | sed -n 1,2p)" "$expected"
	done
	assert_equal "$(profile -o result -m start)" "$("$VENV/bin/python" -m start)"
}

@test "however the program ends, it is counted and its status stands" {
	local way
	for way in raise:1 exit:3 _exit:4 term:143 kill:137 stop:143 exec:1; do
		run "-${way#*:}" profile --calls -o "${way%:*}" end.py "${way%:*}"
		assert_equal "$(calls_of "${way%:*}" nap)" 1
	done
}

@test "a signal reaches the program once, whether it was for the command or for its group" {
	cat >signals.py <<-'PROGRAM'
		import os, signal
		signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
		os.killpg(0, signal.SIGINT)
		print(signal.sigwait([signal.SIGINT]).name)
		os.kill(os.getppid(), signal.SIGTERM)
		print(signal.sigwait([signal.SIGINT, signal.SIGTERM]).name)
	PROGRAM
	assert_equal "$(setsid -w "$VENV/bin/python" -m oprofile -o result signals.py | xargs)" 'SIGINT SIGTERM'
}

@test "calls and hits are counted in threads, forks and other Pythons" {
	profile --calls -o calls workers.py
	assert_equal "$(calls_of calls nap) $(calls_of calls sleep)" '4 6'
	profile -l -o hits workers.py
	assert_equal "$(hits_of hits)" 'launch 1 launch 1 launch 1 nap 10 nap 6'
}

@test "they are counted in a pool's workers, however those start" {
	local method
	cat >pool.py <<-'PROGRAM'
		import multiprocessing, sys
		@profile
		def square(n):
		    return n * n
		if __name__ == "__main__":
		    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
		        pool.map(square, range(square(30)), 1)
	PROGRAM
	for method in fork spawn forkserver; do
		profile -l -o hits pool.py "$method"
		assert_equal "$(hits_of hits)" 'square 901'
	done
}

@test "profile can be imported, used in a with statement, and put on a class" {
	profile -l -o hits marked.py
	assert_equal "$(hits_of hits)" 'added 3 area 3 function 3 method 3 of_class 3 static 3'
}

@test "the rest of an installed line_profiler is still there" {
	mkdir installed
	echo 'profile, LineProfiler = "theirs", "class"' >installed/line_profiler.py
	printf 'from line_profiler import LineProfiler\nimport line_profiler\n' >both.py
	echo 'print(LineProfiler, line_profiler.profile is profile)' >>both.py
	assert_contains "$(PYTHONPATH=installed profile -l both.py)" 'class True'
}

@test "with no samples, the heading counts no calls and pstats loads the file" {
	touch empty.py
	run -0 --separate-stderr profile -v -o result empty.py
	assert_contains "$output" ' 0 samples in 0.000 seconds'
	assert_equal "$(calls_of result main)" 0
}

@test "--twice gives both runs the same standard input, from a file or an endless pipe" {
	cat >reads.py <<-'PROGRAM'
		import itertools, sys
		print(sum(int(line) for line in itertools.islice(sys.stdin, 50000)))
	PROGRAM
	seq 40000 >numbers
	twice() { profile --calls --twice -o result reads.py 2>&1; }
	for output in "$(twice <numbers)" "$(seq 40000 | twice)" "$({ seq 40000 && yes 0; } | twice)"; do
		assert_equal "$(grep -v '^oprofile: times are' <<<"$output")" 800020000
	done
}

@test "--twice keeps to the first run if the second reads something else, or ends otherwise" {
	local case
	mkdir spool
	touch spool/job queue
	for case in 'open("queue", "r+").write("x"):queue was not the same' \
		'open("cache") if os.path.exists("cache") else open("cache", "w"):cache was not the same' \
		'[os.remove("spool/" + name) for name in os.listdir("spool")]:spool/ was not the same' \
		'open("/proc/uptime"):/proc/uptime, which cannot be replayed' \
		'os._exit(0 if os.path.exists("seen") else os.mkdir("seen") or 1):ended differently'; do
		echo "import os; ${case%:*}" >changes.py
		run --separate-stderr profile --calls --twice -o result changes.py </dev/null
		assert_contains "$stderr" "the times are the counting run's"
		assert_contains "$stderr" "${case##*:}"
	done
	echo 'import json; open("queue").read(); open("own", "w").close(); open("own").read()' >same.py
	run -0 --separate-stderr profile --calls --twice -o result same.py </dev/null
	assert_lacks "$stderr" 'counting run'
}
