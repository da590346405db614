# SPDX-License-Identifier: GPL-2.0
# Loaded by every suite. A suite usually boots once, in setup_file, and its
# tests then examine what the guest left in $OUT.

bats_require_minimum_version 1.5.0

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=${OPROFILE_BUILD:-$TOP/build}/host/bin:$PATH
OUT=$BATS_FILE_TMPDIR/out

# boot BOARD [OPTION...] <SCRIPT: results go to $OUT, or to the --out given.
boot() { "$TOP/tests/rig/board" "$1" --out "$OUT" "${@:2}" -; }

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# load_step NAME: a guest's "step NAME ..." as if bats had run it.
# shellcheck disable=SC2034
load_step() {
	status=$(<"$OUT/$1.status") output=$(<"$OUT/$1.out") stderr=$(<"$OUT/$1.err")
	printf 'step %s: status %s\n%s\n%s\n' "$1" "$status" "$output" "$stderr"
}

assert_equal() { [[ $1 == "$2" ]] || fail "got:      $1" "expected: $2"; }
assert_contains() { [[ $1 == *"$2"* ]] || fail "missing: $2" "from: $1"; }
assert_lacks() { [[ $1 != *"$2"* ]] || fail "unwanted: $2" "in: $1"; }

# assert_between VALUE LOW HIGH
assert_between() {
	awk -v v="$1" -v low="$2" -v high="$3" \
		'BEGIN { exit !(v ~ /^[-+]?[0-9.]+(e[-+]?[0-9]+)?$/ && v + 0 >= low && v + 0 <= high) }' ||
		fail "'$1' is not between $2 and $3"
}

# assert_near VALUE TARGET TOLERANCE
assert_near() {
	assert_between "$1" "$(awk "BEGIN { printf \"%f\", ($2) - ($3) }")" \
		"$(awk "BEGIN { printf \"%f\", ($2) + ($3) }")"
}

# samples_of NAME <REPORT, percent_of NAME <REPORT: sums over unindented rows that end in NAME.
column_of() {
	awk -v column="$1" -v name="$2" \
		'/^ *[0-9]+ / && $NF == name { sum += $column } END { print sum + 0 }'
}
samples_of() { column_of 1 "$1"; }
percent_of() { column_of 2 "$1"; }
total_samples() { awk '/^ *[0-9]+ / { sum += $1 } END { print sum + 0 }'; }

# assert_split <REPORT: tests/workloads/split.c's shares, each within 1.5 points.
assert_split() {
	local report
	report=$(cat)
	assert_near "$(percent_of sixty <<<"$report")" 60 1.5 &&
		assert_near "$(percent_of thirty <<<"$report")" 30 1.5 &&
		assert_near "$(percent_of ten <<<"$report")" 10 1.5
}

# rig_call FUNCTION ARG...: one of the rig's functions for Debian packages and kernels.
rig_call() {
	# shellcheck disable=SC2016
	bash -c '. "$0/cache.bash"; . "$0/debian.bash"; . "$0/kernels.bash"; "$@"' "$TOP/tests/rig" "$@"
}
