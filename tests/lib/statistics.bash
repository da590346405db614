# SPDX-License-Identifier: GPL-2.0
# Assertions on sample counts. The caller states the truth, and bounds.awk derives how far
# chance can take a count from it. See Documentation/internals/testing.md.
#
# A truth is a number or, where overheads blur it, a range LOW..HIGH.
# STRETCHES is the number of separate spells, on a counted clock, in which the code ran.
# Samples fall more evenly within a spell than at random, so giving it narrows the bounds.

# assert_share PART WHOLE PERCENT POINTS [STRETCHES]: PART of WHOLE samples fell in code that
# truly takes PERCENT. Also fails if the samples are too few to hold it to within POINTS.
assert_share() { judge_sample_count share "$1" "$3" "${5:-}" -v whole="$2" -v points="$4"; }

# assert_samples COUNT DUE [STRETCHES]: COUNT samples fell in code that ran for DUE periods.
assert_samples() { judge_sample_count count "$1" "$2" "${3:-}"; }

# run-suites counts the lines of $OPROFILE_CHECKS, as each check adds to a run's risk.
judge_sample_count() {
	local verdict status=0
	verdict=$(awk -f "$TOP/tests/lib/bounds.awk" -v kind="$1" -v count="$2" -v truth="$3" \
		-v stretches="$4" "${@:5}") || status=$?
	echo "${BATS_TEST_FILENAME##*/}:${BATS_TEST_NUMBER:-setup}: $verdict" >>"${OPROFILE_CHECKS:-/dev/null}"
	((status == 0)) || fail "$verdict"
}
