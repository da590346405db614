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

# assert_split [SAMPLES_A_ROUND] <REPORT: tests/workloads/split.c's shares, each within 1.5
# points. The kernel and the profiler truly take up to $ELSEWHERE percent, or 1.25 if unset.
# A round is a million instructions: ten samples at a count of 100,000.
assert_split() {
	local rows pair ours all
	rows=$(cat)
	ours=$(grep -E ' (sixty|thirty|ten)$' <<<"$rows" | total_samples)
	all=$(total_samples <<<"$rows")
	for pair in sixty=60 thirty=30 ten=10; do
		assert_share "$(samples_of "${pair%=*}" <<<"$rows")" "$ours" "${pair#*=}" 1.5 \
			$((ours / ${1:-10})) || return
	done
	((ours == all)) || assert_share $((all - ours)) "$all" "0..${ELSEWHERE:-1.25}" 1
}

# unweighted SESSION <REPORT: with counts scaled down to the interrupts that were really taken.
# A throttled sample stands for many periods, but is no more evidence than any other.
unweighted() {
	awk -v taken="$(driver "$1" interrupts)" -v weight="$(driver "$1" sample_received)" \
		'/^ *[0-9]+ / { $1 = int($1 * taken / weight + 0.5); print }'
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

# due_in PERIODS: the truth for work that lasted that long by the guest's clock. The counter
# stands still in the handler, and starting and stopping add a little.
due_in() { echo "$(($1 * 990 / 1000))..$(($1 * 1012 / 1000))"; }

# assert_total SESSION COUNT [ARG...]: there is a sample for each COUNT ns that split ran.
assert_total() {
	assert_samples "$(symbols "$1" "${@:3}" | total_samples)" "$(due_in $(($(<"$OUT/$1.out") / $2)))" 1
}
