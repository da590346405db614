#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# In user space, all that is known of an architecture is in its folder.

load ../lib/common

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "lint refuses each kind of test for an architecture, except in its folder" {
	local line
	mkdir -p kmod oprofilefs userland/lib/{arch/new,unwind}
	for line in 'header.e_machine == EM_MIPS' 'isa->abi != other' 'type == R_RISCV_CALL' \
		'isa == &op_isa_arm' 'point->thumb' 'strcmp(run->machine, "mips")' '#ifdef __riscv'; do
		echo "$line" >userland/lib/arch/new/isa.c
		run -0 "$TOP/tests/lint/check-architectures"
		echo "$line" >userland/lib/unwind/walk.c
		run -1 "$TOP/tests/lint/check-architectures"
		assert_contains "$output" "userland/lib/unwind/walk.c:1:$line"
		rm userland/lib/unwind/walk.c
	done
}

@test "a decoder is all that the follower needs for big-endian code with delay slots" {
	cc -D_GNU_SOURCE -I"$TOP" -I"$TOP/userland/lib" -o small-isa "$TOP/tests/stacks/small-isa.c" \
		"${OPROFILE_BUILD:-$TOP/build}/host/obj/libtools.a" -ldw -lelf -lz -llzma -liberty
	run -0 ./small-isa
	assert_equal "$output" '0: frame 0, ra
4: frame 32, ra
12: frame 32, 28(sp)
16: frame 32, 28(sp)
20: frame 32, ra'
}
