#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# suites/python-services.bats on the other boards, with every version, and with other ways to link.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python
load ../lib/python-services

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# serve BOARD ARCH VERSION [OPTION...] <SCRIPT
serve() {
	[[ $3 == 3.@(9|11|13) ]] || command -v micromamba >/dev/null || skip 'this version needs micromamba'
	{ printf '%s\n' "$SERVICES_START" "$SERVICES_OF_A_VERSION" && cat; } |
		boot_python "$1" "$2" "$3" --shift 2 --timeout 300 "${@:4}"
	assert_stacks_of_deadlock
	assert_gil
	assert_tasks
	assert_nested
}

# check_board BOARD ARCH [OPTION...] <SCRIPT
check_board() {
	local more
	more=$(cat)
	serve "$1" "$2" 3.11 --workload waits "${@:3}" <<<"$SERVICES"$'\n'"$more"
	assert_started
	assert_prefork
	assert_hung hung
	assert_hung remapped
}

@test "3.11 on arm64, with thousands of tasks too" {
	check_board arm64 arm64 <<-'SCRIPT'
		step crowd operf -d /out/crowd --wall python3 aio.py 100 2000
		start_service python3 aio.py 0 3
		step tasks opstack -p $!
	SCRIPT
	# Walks are then about a second apart, in a run of twenty.
	assert_between "$(python_samples crowd ';messages ' event:WALL_TASKS)" $((2000 * 1700)) $((2000 * 2500))
	load_step tasks
	assert_contains "$output" "  3 asyncio tasks, suspended"$'\n'"    Event.wait (locks.py:"
}

@test "3.11 on ARMv7" { check_board armv7 armhf </dev/null; }

@test "3.11 on x86-64, also linked in without exports, and with a copy of its types" {
	local link=(gcc -O2 -no-pie -I/usr/include/python3.11 "$TOP/tests/python/host.c") session
	mkdir "$WORK/hosts"
	"${link[@]}" -lpython3.11 -o "$WORK/hosts/copying"
	"${link[@]}" -l:libpython3.11.a -lm -lz -lexpat -o "$WORK/hosts/hiding"
	strip -o "$WORK/hosts/stripped" "$WORK/hosts/hiding"
	check_board x86 amd64 --add "$WORK/hosts:/usr/bin" <<-'SCRIPT'
		for host in copying hiding stripped; do step $host operf -d /out/$host --timer-rate=1000 $host chain.py 200; done
	SCRIPT
	for session in copying hiding; do
		assert_between "$(python_samples $session ';leaf ')" 50 5000
	done
	load_step stripped
	assert_contains "$stderr" '/usr/bin/stripped is a program with Python built in, stripped'
}

@test "3.9 on ARMv7" { serve armv7 armhf 3.9 </dev/null; }
@test "3.10 on x86-64" { serve x86 amd64 3.10 </dev/null; }
@test "3.12 on x86-64" { serve x86 amd64 3.12 </dev/null; }
@test "3.13 on ARMv7" { serve armv7 armhf 3.13 </dev/null; }
@test "3.14 on x86-64" { serve x86 amd64 3.14 </dev/null; }
@test "3.15 on x86-64" { serve x86 amd64 3.15 </dev/null; }

@test "on four CPUs, a short script has its first frames, and opstack -p takes under a second" {
	boot_python arm64-bare arm64 3.11 --cpus 4 --shift 1 --timeout 120 <<-SCRIPT
		$SERVICES_START
		printf '#!/bin/sh\npython3 -S chain.py 30 &\nenv A=1 embedded -S chain.py 30\nwait\n' >start.sh
		step started operf -d /out/started -e cycles:100000 sh start.sh
		start_service python3 hung.py
		step stacks time -f %e opstack -p python3
	SCRIPT
	assert_started
	assert_stacks_of_deadlock
	assert_between "$(tail -n 1 "$OUT/stacks.err")" 0 1
}
