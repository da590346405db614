#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Call graphs of one brief program after another, each of which gets about one sample.

load ../lib/common
load ../lib/programs
load ../lib/stacks

# With an executable stack, as on MIPS, the module scans the copy and remembers what is not code.
@test "a process that reuses the last one's mm_struct does not get its layout" {
	build_chain "$ARM" gcc brief -fomit-frame-pointer -funwind-tables -Wl,-z,execstack
	boot_programs armv7 --timeout 400 <<'SCRIPT'
SAMPLING=--event=CPU_CYCLES:5000000
record brief 'for _ in $(seq 1000); do ./chain-brief 26000; done' --unwind=tables
SCRIPT
	judge brief 97 brief
}
