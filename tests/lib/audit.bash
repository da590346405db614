# SPDX-License-Identifier: GPL-2.0
# What a profile says of its own soundness.

# exported SESSION KEY [ARG...]: the first number that the JSON export has under KEY.
exported() { report "$1" --format=json "${@:3}" 2>/dev/null | number_of "$2"; }
number_of() { grep -o "\"$1\":[0-9]*" | sed -n '1s/.*://p'; }

# audit_ms SESSION cpu|wall FIGURE [ARG...]
audit_ms() {
	echo $(($(report "$1" --format=json "${@:4}" 2>/dev/null | grep -o "\"$2\":{[^}]*" | number_of "$3_ns") / 1000000))
}

# unaccounted SESSION [ARG...]: the percentage in the audit's warning, or nothing.
unaccounted() { warnings "$@" --verbose | sed -n 's/^warning: \(.*\)% of .* cannot be accounted for.*/\1/p'; }

# assert_audited SESSION [ARG...]: there was something to check, and it holds.
assert_audited() {
	assert_between "$(audit_ms "$1" cpu charged "${@:2}")" 1 1000000 && assert_equal "$(unaccounted "$@")" ''
}

# seconds_as_samples SESSION PROCESS MS: its seconds, as a number of samples of so many ms each.
seconds_as_samples() {
	report "$1" --by=process --no-header 2>/dev/null |
		awk -v name="$2" -v ms="$3" '$NF == name { printf "%.0f", $3 * 1000 / ms }'
}
