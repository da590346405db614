# SPDX-License-Identifier: GPL-2.0
# Assertions on values that chance has no part in. statistics.bash judges sample counts.

fail() {
	printf '%s\n' "$@" >&2
	return 1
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

# The shell drops the status of a command in $(...), <(...) or a pipeline, but not a signal.
trap 'exit 1' USR1

# abort_test LINE...: fails the running test, even from a subshell with redirected output.
abort_test() {
	printf '%s\n' "$@" | sed 's/^/# /' >&3
	kill -s USR1 $$
	return 1
}

# loudly COMMAND...: if COMMAND fails, so does the test, wherever the call stands.
# The exception is under "run", whose caller asks for the status: write "run -0" or "run -1".
loudly() {
	local errors status=0 broken_pipe=141
	{ errors=$("$@" 2>&1 >&9 9>&-) || status=$?; } 9>&1
	[[ ! $errors ]] || printf '%s\n' "$errors" >&2
	((status != 0 && status != broken_pipe)) || return 0
	[[ " ${FUNCNAME[*]} " == *" run "* ]] || abort_test "status $status from: $*" "$errors"
	return "$status"
}
