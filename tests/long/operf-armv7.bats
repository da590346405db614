#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# operf on a 32-bit board, with a real program, as it is used over ssh.

load ../lib/common
load ../lib/orphans

@test "a file piped from an ARMv7 board gives the same reports on the host as its session" {
	local options
	boot armv7 --package sqlite3 <<-'GUEST'
		operf -g -F 5000 -d /out/session -o - sqlite3 :memory: \
			'with recursive n(i) as (select 1 union all select i + 1 from n limit 100000) select sum(i) from n' \
			2>/out/said | cat >/out/app.op
	GUEST
	assert_contains "$(<"$OUT/said")" 5000050000
	assert_contains "$(symbols app.op)" sqlite3VdbeExec
	for options in '' -l -d -c --format=folded; do
		# shellcheck disable=SC2086
		diff <(report session $options) <(report app.op $options)
	done
}

@test "a command's daemon is in its profile on two CPUs" {
	record_daemons armv7 --cpus 2 --in-turns
	assert_daemons
}
