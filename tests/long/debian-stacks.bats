#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Call graphs of programs as Debian ships them, stripped, at default settings.

load ../lib/common
load ../lib/programs
load ../lib/stacks

setup_file() {
	local board
	for board in arm64 armv7; do
		boot "$board" --out "$OUT/$board" --tools --timeout 1800 --add "$STACKS/debian:work/debian" \
			--add "$TOP/tests/demo/orders" --package lua5.4 --package python3.11-minimal --package libpython3.11-stdlib --package sqlite3 \
			--package redis-server --package redis-tools <<-'SCRIPT'
				for name in lua python sqlite redis; do
					step $name operf -g -e cycles:1000000 --session-dir=/out/$name sh -c ". debian/guest.sh; run_$name $([ $name = redis ] && echo 1000 || echo 500)"
				done
			SCRIPT
	done
}

# is_whole SESSION PROGRAM: a pattern for the program's name.
is_whole() {
	local board
	for board in arm64 armv7; do
		OUT=$OUT/$board TRULY=98.5 assert_stacks "$1" 97 "^$2;" '^[^;]*;[^[]'
	done
}

@test "Lua" { is_whole lua lua5.4; }
@test "Python" { is_whole python python3.11; }
@test "sqlite3" { is_whole sqlite sqlite3; }
@test "Redis" { is_whole redis redis-check-rdb; }
