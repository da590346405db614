# SPDX-License-Identifier: GPL-2.0
# Reads on the host what a guest recorded.

# report SESSION [ARG...]: opreport on $OUT/SESSION, or on an absolute path, with the board's
# files unless ARG gives another --root. Its failure fails the test: see "loudly".
report() {
	local session=$1 root=()
	[[ $session == /* ]] || session=$OUT/$session
	[[ ! -d $OUT/root ]] || root=(--root="$OUT/root")
	loudly timeout 300 opreport --session-dir="$session" "${root[@]}" "${@:2}"
}

# symbols SESSION [ARG...]: the rows of the symbol report.
symbols() { report "$1" -l --no-header "${@:2}" 2>/dev/null; }

# warnings SESSION [ARG...]: what the symbol report says on standard error.
warnings() { { report "$1" -l --no-header "${@:2}" >/dev/null; } 2>&1; }

# samples_of NAME <REPORT, percent_of NAME <REPORT: sums over unindented rows that end in NAME.
column_of() {
	awk -v column="$1" -v name="$2" \
		'/^ *[0-9]+ / && $NF == name { sum += $column } END { print sum + 0 }'
}
samples_of() { column_of 1 "$1"; }
percent_of() { column_of 2 "$1"; }
total_samples() { awk '/^ *[0-9]+ / { sum += $1 } END { print sum + 0 }'; }

# among FUNCTIONS SESSION [ARG...]: those rows alone, with percentages that add up to 100.
among() {
	symbols "${@:2}" -i "$1" | awk '/^ *[0-9]+ / { count[$NF] += $1; total += $1 }
		END { for (name in count) print count[name], 100 * count[name] / total, name }'
}

split_of() { among sixty,thirty,ten "$@"; }

# assert_split <REPORT: tests/workloads/split.c's shares, each within 1.5 points.
assert_split() {
	local report
	report=$(cat)
	assert_near "$(percent_of sixty <<<"$report")" 60 1.5 &&
		assert_near "$(percent_of thirty <<<"$report")" 30 1.5 &&
		assert_near "$(percent_of ten <<<"$report")" 10 1.5
}

# driver SESSION FILE: a file of oprofilefs, or of its stats/, at the end of a guest's "record".
driver() { sed -n "s|^$2:||p" "$OUT/$1/driver"; }

# assert_accounted SESSION: taken = stored + lost, and the report holds all that were stored.
assert_accounted() {
	local fate accounted=0
	for fate in stored filtered lost_overflow lost_no_mm lost_no_mapping invalid_eip; do
		accounted=$((accounted + $(driver "$1" "sample_$fate")))
	done
	assert_equal "$accounted" "$(driver "$1" sample_received)" &&
		assert_equal "$(symbols "$1" --merge=all | total_samples)" "$(driver "$1" sample_stored)"
}

# assert_total SESSION COUNT [ARG...]: split's samples are within 3% of its run time over COUNT.
assert_total() {
	local due
	due=$(($(<"$OUT/$1.out") / $2))
	assert_near "$(symbols "$1" "${@:3}" | total_samples)" "$due" "0.03 * $due"
}
