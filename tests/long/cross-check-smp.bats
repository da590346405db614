#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The cross-check with two CPUs, which take turns on the counted clock.

load ../lib/common

cross_check() { "$TOP/tests/cross-check/run" "$BATS_TEST_TMPDIR" "$@"; }

@test "arm64, two CPUs" { cross_check arm64 2; }
@test "armv7, two CPUs" { cross_check armv7 2; }
@test "x86, two CPUs" { cross_check x86 2; }
