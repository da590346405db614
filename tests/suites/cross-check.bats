#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A slice of the cross-check. tests/long/cross-check.bats has every cell.

load ../lib/common

@test "a forking web server on ARMv7 agrees with the kernel and perf, flat and in all modes together" {
	"$TOP/tests/cross-check/run" "$OUT" armv7 1 httpd 'flat together'
}
