#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The driver on an architecture whose PMU it does not drive.

load ../helpers
load ../recorded

setup_file() {
	boot ppc64 --shift 3 --timeout 900 --workload split <<'GUEST'
set -e
record plain '' ./split 8000
opcontrol --deinit
GUEST
}

@test "a plain start on POWER gives 60/30/10 and the right total by timer, and says why" {
	assert_equal "$(driver plain active_source)" timer
	assert_contains "$(warnings plain)" 'there is no driver for this architecture'
	report plain | assert_split
	assert_total plain 1000000
	assert_accounted plain
}
