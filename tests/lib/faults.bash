# SPDX-License-Identifier: GPL-2.0
# For the suites on software events, with tests/workloads/faults.c.

# inclusive SESSION EVENT FUNCTION: the samples in it and in what it calls.
inclusive() {
	report "$1" --format=folded "event:$2" 2>/dev/null |
		awk -v name="$3" '$0 ~ ";" name "[; ]" { n += $NF } END { print n + 0 }'
}

# assert_faults SESSION: of "faults memory", with call graphs. The throttle may leave one sample
# in five, at random intervals, and the count of tables() then has a standard deviation of 65.
assert_faults() {
	local tables fonts
	tables=$(inclusive "$1" PAGE_FAULTS tables) fonts=$(inclusive "$1" PAGE_FAULTS fonts)
	assert_near "$tables" 10240 600
	assert_between $((1000 * tables / (tables + fonts))) 780 820
	# It keeps 2,000 blocks, about two to a page.
	assert_near "$(inclusive "$1" PAGE_FAULTS leak)" 984 250
	assert_between "$(inclusive "$1" PAGE_FAULTS churn)" 0 500
}
