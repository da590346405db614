#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Call graphs on Debian's kernels and programs for MIPS and RISC-V.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/routers

setup() {
	OUT=$BATS_TEST_TMPDIR/out PROGRAMS=$BATS_TEST_TMPDIR/programs
}

# has_whole_stacks BOARD PYTHON BUILD...: the builds of chain.c are made already.
has_whole_stacks() {
	build_router_errands "$("$TOP/tests/rig/board" "$1" --print triple)"
	boot_router "$1" --package "$2-minimal" <<-SCRIPT
		common_work
		record network "\$GRAPH" network
		with_python $2
	SCRIPT
	assert_whole default lua5.4 97
	judge chains 99 "${@:3}"
	assert_whole lua lua5.4 97
	assert_whole network busybox 97
	assert_network_reaches_main
	assert_errands
	assert_waits_have_stacks
	assert_python_frames
}

@test "mipsel" {
	build_chain mipsel-linux-gnu gcc o2 "${NO_TABLES[@]}"
	build_chain mipsel-linux-gnu gcc os "${NO_TABLES[@]}" -Os
	build_chain mipsel-linux-gnu gcc mips16 "${NO_TABLES[@]}" -Os -mips16 -minterlink-mips16
	has_whole_stacks mipsel python3.11 o2 os mips16
}

@test "riscv64" {
	build_chain riscv64-linux-gnu gcc o2 "${NO_TABLES[@]}"
	build_chain riscv64-linux-gnu gcc os "${NO_TABLES[@]}" -Os
	has_whole_stacks riscv64 python3.13 o2 os
}
