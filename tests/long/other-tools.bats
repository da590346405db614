#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Other projects' own programs, which Debian 12 lacks, as judges and as input.

load ../lib/common
load ../lib/programs
load ../lib/known

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "speedscope's importer finds opreport's totals in a trace, and has no complaint" {
	make_known_sessions
	two_depths_samples | make_session "$WORK/plain" two-depths
	known plain opreport --format=trace -o trace.json session:two-depths
	run -0 node "$TOP/tests/page/speedscope.js" "$("$TOP/tests/stacks/fetch" speedscope)" trace.json
	assert_equal "$(sort <<<"$output")" $'hash 150\nmain 150\nparse 30'
}

@test "a stripped Go 1.26 program that uses cgo has names and lines" {
	local go mode
	command -v micromamba >/dev/null || skip "Go 1.26 comes from conda-forge, through micromamba"
	go=$("$TOP/tests/stacks/fetch" go)
	cp "$TOP/tests/stacks/chain.go" .
	printf '%s\n' 'package main' '// int twice(int n) { return 2 * n; }' 'import "C"' 'var two = C.twice(1)' >c_part.go
	for mode in exe pie; do
		GOCACHE=${OPROFILE_BUILD:-$TOP/build}/go GOARCH=arm64 GOFLAGS='' CGO_ENABLED=1 CC=$ARM64-gcc \
			"$go" build -buildmode="$mode" -ldflags='-B 0x0123456789abcdef' -o go chain.go c_part.go
		printf '%s\n' 'event CPU_CYCLES 100000' "file go $PWD/go" program "at $(address_of go main.middle) 50" |
			make_session "$mode"
		"$ARM64-strip" go
		assert_equal "$(symbols "$PWD/$mode" -g | tr -s ' ')" '50 100.000 chain.go:17 main.middle'
	done
}
