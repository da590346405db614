#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The recipes of Documentation/optimising.md, with the real clang, lld and BOLT.

load ../lib/common

# The run fails unless every build gives the same answer.
setup_file() { "$TOP/tests/compilers/run" lua "$OUT" >"$BATS_FILE_TMPDIR/counts"; }

@test "clang takes at least 4% of the instructions off Lua, on a script that was not profiled" {
	assert_between "$(awk '{ n[$1] = $2 } END { print 100 * (1 - n["sampled"] / n["plain"]) }' "$BATS_FILE_TMPDIR/counts")" 4 30
}

@test "lld puts the functions in the order of the file" {
	assert_equal "$(aarch64-linux-gnu-nm -n "$OUT/ordered" | awk '{ print $3 }' | grep -xFf <(head "$OUT/symbol-order"))" \
		"$(head "$OUT/symbol-order")"
}

@test "BOLT finds each function of its file" {
	local used unfit
	used=$(sed -n 's/^BOLT-INFO: \([0-9]*\) out of .* have non-empty execution profile$/\1/p' "$OUT/bolt.log")
	unfit=$(sed -n 's/^BOLT-INFO: \([0-9]*\) functions* with profile could not be optimized$/\1/p' "$OUT/bolt.log")
	assert_equal $((used + unfit)) "$(awk 'NR > 1 { print $2 }' "$OUT/bolt" | sort -u | wc -l)"
}
