#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The driver on an architecture whose PMU it does not drive.

load ../helpers
load ../recorded

setup_file() {
	boot ppc64 --shift 2 --timeout 900 --workload split <<'GUEST'
set -e
record timer --source=timer ./split 5000
record plain '' ./split 2000
cp /dev/oprofile/cpu_type /out
opcontrol --deinit
GUEST
}

@test "the timer gives 60/30/10 and the right total on POWER" {
	assert_equal "$(driver timer active_source)" timer
	report timer | assert_split
	assert_total timer 1000000
	assert_accounted timer
}

@test "a plain start there gives 60/30/10, and says why the PMU is not driven" {
	cat "$OUT/plain/driver" "$OUT/cpu_type"
	assert_contains "$(warnings plain)" 'there is no driver for this architecture'
	split_of plain | assert_split
}
