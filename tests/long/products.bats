#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What names-products.bats shows on arm64, on the other boards; and real libraries, stripped.

load ../lib/common
load ../lib/programs
load ../lib/stacks

setup() {
	OUT=$BATS_TEST_TMPDIR/out PROGRAMS=$BATS_TEST_TMPDIR/programs
	mkdir "$PROGRAMS" && cd "$BATS_TEST_TMPDIR" || return
}

# add_stripped TRIPLE NAME SOURCE [FLAG...]: the copy with symbols stays here.
add_stripped() { build "$@" && "$1-strip" -o "$PROGRAMS/$2" "$2"; }

# by_address SESSION ARG...: "ADDRESS SAMPLES" for each function.
by_address() { symbols "$1" -x -w "*/$1" "${@:2}" | awk '{ print $1, $2 }' | sort; }

# A range matches if it starts where a true function does, and has just that one's samples.
assert_true_bounds() {
	local true
	true=$(by_address "$1" --image-path="$PWD")
	assert_mostly "$(comm -12 <(by_address "$1" --split-unnamed) <(echo "$true") | cut -d' ' -f2 | paste -sd+ | bc)" \
		"$(cut -d' ' -f2 <<<"$true" | paste -sd+ | bc)" 98
}

# real_libraries BOARD ARCH TRIPLE
real_libraries() {
	local libraries
	libraries=$(debian_files "$2" libsqlite3-dev liblua5.4-dev)/usr/lib/$3
	add_stripped "$3" sqlite embeds.c "$libraries/libsqlite3.a" -lm
	add_stripped "$3" lua embeds.c -DLUA "$libraries/liblua5.4.a" -lm
	sed -n '/^CREATE/,/^DROP/p' "$TOP/tests/demo/orders" >"$PROGRAMS/orders.sql"
	sed '/^--/d; s/arg.1./30/' "$STACKS/debian/strings.lua" >"$PROGRAMS/strings.lua"
	boot "$1" --add "$PROGRAMS:work" <<-'SCRIPT'
		set -e
		record sqlite --event=CPU_CYCLES:50000 ./sqlite "$(cat orders.sql)"
		record lua --event=CPU_CYCLES:50000 ./lua "$(cat strings.lua)"
	SCRIPT
	TRULY=99.2 assert_true_bounds sqlite
	TRULY=99.2 assert_true_bounds lua
}

@test "sqlite and Lua, stripped, on arm64" { real_libraries arm64 arm64 "$ARM64"; }
@test "sqlite and Lua, stripped, as Thumb with no tables" { real_libraries armv7 armhf "$ARM"; }

@test "armv7: fibers, goroutines and system calls" {
	build_runtimes "$ARM" arm
	boot armv7 --tools --add "$PROGRAMS:work" <<-'SCRIPT'
		record runtimes '--callgraph=32 --event=CPU_CYCLES:200000' sh -c './fibers; ./goroutine'
		record calls --callgraph=32 dd if=/dev/zero of=/dev/null bs=64k count=2000
	SCRIPT
	assert_fiber_is_whole runtimes
	assert_goroutine_is_whole runtimes
	assert_stacks calls 100 '^[^;]*;[^[].*;ksys_read' ';_*ret_fast_syscall;(sys_read;)?ksys_read'
}

@test "armv7: the idle task of a secondary CPU has whole stacks" {
	boot armv7 --cpus 2 <<<"record idle '--callgraph=32 --source=timer' sleep 3"
	assert_stacks idle 100 ';secondary_start_kernel;' '^[^;]*;secondary_start_kernel;'
}

@test "x86: a stripped program, fibers, goroutines and exceptions" {
	local triple=x86_64-linux-gnu
	build_runtimes $triple amd64
	add_stripped $triple tables shares.c
	add_stripped $triple bare shares.c -fno-asynchronous-unwind-tables
	g++ -O2 -o "$PROGRAMS/throws" "$STACKS/throws.cc"
	boot x86 --tools --package libstdc++6 --add "$PROGRAMS:work" <<-'SCRIPT'
		sleep 3
		record stripped --timer-rate=20000 sh -c './tables 50000000; ./bare 50000000'
		for method in auto fp; do
			record $method "--timer-rate=10000 --callgraph=32 --unwind=$method" sh -c './fibers; ./goroutine'
		done
		# This board runs on the host's clock, so the samples of one run are no fixed number.
		throw_enough() { until [ "$(cat /dev/oprofile/stats/interrupts)" -ge 8000 ]; do ./throws; done; }
		record throws '--timer-rate=10000 --callgraph=32' throw_enough
	SCRIPT
	assert_unnamed_shares stripped "$PWD/tables"
	assert_unnamed_shares stripped "$PWD/bare"
	assert_fiber_is_whole auto
	assert_goroutine_is_whole auto
	assert_goroutine_is_whole fp
	assert_true_throws throws
}

@test "x86: stacks pass through V8's built-ins" {
	local node
	node=$(command -v node) && grep -qa Builtins_JSEntry "$node" || skip "there is no node with symbols"
	boot x86 --tools --memory 1024 --package libstdc++6 --add "$STACKS/hot.js" --add "$node:usr/bin/node" \
		<<<'sleep 3; record node --callgraph=128 node --perf-basic-prof hot.js'
	assert_stacks node 98 'JS:.mix [^;]*$' '^node;_start;.*;node::Start.*;Builtins_'
}
