# SPDX-License-Identifier: GPL-2.0
# For suites whose guests use "record": reads its results on the host.

# report NAME [OPTION...]: the symbol report, with the board's files.
report() {
	opreport -l --no-header --session-dir="$OUT/$1" --root="$OUT/root" "${@:2}" 2>"$OUT/$1.warnings"
}

# among FUNCTIONS NAME [OPTION...]: those rows alone, with percentages that add up to 100.
among() {
	report "${@:2}" -i "$1" | awk '/^ *[0-9]+ / { count[$NF] += $1; total += $1 }
		END { for (name in count) print count[name], 100 * count[name] / total, name }'
}

split_of() { among sixty,thirty,ten "$@"; }

# warnings NAME [OPTION...]
warnings() { report "$@" >/dev/null && cat "$OUT/$1.warnings"; }

# driver NAME FILE: a file of oprofilefs, or of its stats/, at the end of the run.
driver() { sed -n "s|^$2:||p" "$OUT/$1/driver"; }

# assert_accounted NAME: taken = stored + lost, and the report holds all that were stored.
assert_accounted() {
	local fate accounted=0
	for fate in stored filtered lost_overflow lost_no_mm lost_no_mapping invalid_eip; do
		accounted=$((accounted + $(driver "$1" "sample_$fate")))
	done
	assert_equal "$accounted" "$(driver "$1" sample_received)" &&
		assert_equal "$(report "$1" --merge=all | total_samples)" "$(driver "$1" sample_stored)"
}

# assert_total NAME COUNT [OPTION...]: split's samples are within 3% of its run time over COUNT.
assert_total() {
	local due
	due=$(($(<"$OUT/$1.out") / $2))
	assert_near "$(report "$1" "${@:3}" | total_samples)" "$due" "0.03 * $due"
}
