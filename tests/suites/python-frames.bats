#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Debian's own Python 3.11, with no flag, on a kernel without perf.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

setup_file() {
	boot_python arm64-bare arm64 3.11 <<-'SCRIPT'
		# The first to start spins in the kernel until that has random numbers.
		python3 -c ''
		step plain operf -d /out/plain python3 chain.py 300
		step alone operf -d /out/alone --python -e cycles:50000 python3 chain.py 3500
		step mixed operf -d /out/mixed -g -e cycles:100000 python3 lines.py 200
		step library operf -d /out/library -g -e cycles:100000 embedded chain.py 200
		step recompile operf -d /out/recompile -e cycles:100000 --python python3 recompile.py 100
		step forked operf -d /out/forked -e cycles:100000 --python python3 forked.py 100000
		step unsupported operf -d /out/unsupported ./python3.20-impostor 30

		python3 service.py | { read -r _ && operf -d /out/service -e cycles:100000 -p python3 sleep 0.2; killall python3; }
		mkdir -p /box/opt /box/usr /box/lib /box/work
		cp /usr/bin/python3.11 /box/opt/interpreter
		step boxed operf -d /out/boxed -e cycles:100000 --python unshare -m sh -c '
			for d in usr lib work; do mount --bind /$d /box/$d; done
			PYTHONHOME=/usr chroot /box /opt/interpreter /work/chain.py 300'
		mkdir -p /tmp/venv/bin && cp /usr/bin/python3.11 /tmp/venv/bin/python
		echo 'home = /usr/bin' >/tmp/venv/pyvenv.cfg
		step venv operf -d /out/venv -e cycles:100000 /tmp/venv/bin/python chain.py 300
	SCRIPT
}

@test "operf prints the Python view of a script that lives a tenth of a second" {
	load_step plain
	assert_contains "$(grep -m1 '^[0-9]' <<<"$stderr" | tr -s ' ')" ' chain.py leaf'
	# The machine's code is there too. All that is unnamed makes one row, about as large.
	assert_contains "$(symbols plain --fold-python=no | grep -v -m 1 'no symbols')" _PyEval_EvalFrameDefault
}

@test "--python gives whole chains, and no false one" { assert_chain alone 10000; }

@test "with call graphs, Python frames stand among the C frames, also in libpython" {
	run -0 --separate-stderr report library --format=folded
	assert_contains "$output" '[libpython3.11.so.1.0];<module> (chain.py);main (chain.py);left (chain.py);_PyEval_EvalFrameDefault;'
	assert_contains "$output" ';left_key (chain.py);leaf (chain.py);_PyEval_EvalFrameDefault'
	folded_python library | "$JUDGE" chain
}

@test "code that is compiled, run and dropped is never misnamed" { assert_recompiled recompile; }

@test "a forked child has its frames, on a core that faults at a page's first access" {
	local child parent
	child=$(python_samples forked ';<module> .forked.py.;in_child ') parent=$(python_samples forked ';in_parent ')
	assert_share "$child" $((child + parent)) 73..77 3 2
}

@test "two lines cost 75 and 25, in opannotate and in the page" {
	assert_lines mixed 200
	assert_contains "$(report mixed --format=html)" '        sum(MANY)'
}

@test "built-ins have cProfile's names" {
	assert_contains "$(symbols mixed --fold-python | head -n 1)" '<built-in method builtins.sum>'
}

@test "a service that was running shows its thread, generator and coroutines" {
	assert_between "$(python_samples service ';in_thread .service.py.;numbers .service.py.;spin ')" 200 2000
	assert_between "$(python_samples service ';<module> .service.py.;.*;outer .service.py.;inner .service.py.;spin ')" 1 2000
	assert_equal "$(python_samples service 'in_thread.*(outer|inner)|<module>.*numbers')" 0
}

@test "a container's interpreter is found under any name, and so is a virtual environment's" {
	for session in boxed venv; do
		assert_between "$(python_samples $session ';left_key .chain.py.;leaf ')" 200 400
	done
}

@test "an interpreter that is not supported is named, and profiled as native code" {
	load_step unsupported
	assert_contains "$stderr" '/work/python3.20-impostor is Python 3.20, so it was profiled as native code'
	assert_contains "$stderr" ' random'
	assert_lacks "$stderr" 'Record with --python'
}
