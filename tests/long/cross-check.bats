#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Every program of the cross-check, in every mode, agrees with the kernel's accounting and with perf.

load ../lib/common

cross_check() { "$TOP/tests/cross-check/run" "$BATS_TEST_TMPDIR" "$@"; }

@test "arm64, one CPU" { cross_check arm64 1; }
@test "armv7, one CPU" { cross_check armv7 1; }
@test "x86, one CPU" { cross_check x86 1; }
@test "mipsel" { cross_check mipsel 1 'sqlite httpd pipeline'; }
@test "riscv64" { cross_check riscv64 1 'sqlite httpd pipeline'; }
@test "mips-router" { cross_check mips-router 1 'httpd pipeline'; }
