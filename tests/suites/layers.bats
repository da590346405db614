#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The lint that keeps dependency cycles from crossing a folder does find them.

load ../lib/common

CHECK=$TOP/tests/lint/check-layers

setup() {
	cp -r "$TOP"/{kmod,oprofilefs,userland} "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
}

@test "an include against the order of the layers, or a folder in none, is refused by name" {
	echo '#include "control/session.h"' >>kmod/buffer/ring_memory.c
	echo '#include "user.h"' >>kmod/state/stats.c
	echo '#include "sample/record.h"' >>oprofilefs/super.c
	echo '#include "../profile/profile.h"' >>userland/lib/base/io.c
	mkdir userland/lib/stray && touch userland/lib/stray/new.c
	run -1 "$CHECK"
	assert_contains "$output" 'kmod/buffer/ring_memory.c includes kmod/control/session.h'
	assert_contains "$output" 'kmod/state/stats.c includes kmod/arch/arm64/user.h'
	assert_contains "$output" 'oprofilefs/super.c includes kmod/sample/record.h'
	assert_contains "$output" 'userland/lib/base/io.c includes userland/lib/profile/profile.h'
	assert_contains "$output" 'userland/lib/stray/new.c is in no layer'
}

@test "so is a call that goes round the headers" {
	mkdir -p objects/lib/{base,session}
	echo 'void low(void) {}' | gcc -c -xc -o objects/lib/base/io.o -
	echo 'void low(void); void high(void) { low(); }' | gcc -c -xc -o objects/lib/session/file.o -
	run -0 "$CHECK" objects userland/
	echo 'void high(void); void back(void) { high(); }' | gcc -c -xc -o objects/lib/base/index.o -
	run -1 "$CHECK" objects userland/
	assert_contains "$output" 'userland/lib/base/index.c uses high of userland/lib/session/file.c'
}

@test "a circle of four files is refused, though a call closes it, and one of three is not" {
	local base=userland/lib/base
	mkdir -p objects/lib/base
	touch $base/{one,four}.{c,h}
	echo '#include "two.h"' >$base/one.c
	echo '#include "three.h"' >$base/two.h
	echo '#include "four.h"' >$base/three.h
	echo 'void first(void) {}' | gcc -c -xc -o objects/lib/base/one.o -
	echo 'void first(void); void last(void) { first(); }' | gcc -c -xc -o objects/lib/base/four.o -
	run -1 "$CHECK" objects userland/
	assert_contains "$output" 'a circle of 4 files:'
	assert_contains "$output" $base/three
	echo '#include "four.h"' >$base/two.h
	run -0 "$CHECK" objects userland/
}

@test "a test for an architecture is refused outside the folders for that" {
	run -0 "$TOP/tests/lint/check-architectures"
	echo '#ifdef CONFIG_ARM64' >>kmod/state/stats.c
	echo 'bool narrow = abi->id == OP_ABI_ARM;' >>oprofilefs/super.c
	run -1 "$TOP/tests/lint/check-architectures"
	assert_contains "$output" kmod/state/stats.c:
	assert_contains "$output" oprofilefs/super.c:
}

@test "the manual's matrix of architectures is the table that the messages come from" {
	gcc -I. -xc -o matrix - <<-'C'
		#include <stdio.h>
		#include "oprofilefs/architectures.h"
		int main(void)
		{
			const struct op_architecture *row = op_architectures();

			do {
				printf("| %s |", row->name);
				for (int ability = 1; ability < OP_CAN_DO_ALL; ability *= 2)
					printf(" %s |", row->abilities & ability ? "Yes" : "No");
				putchar('\n');
			} while (row++->elf_machine != EM_NONE);
		}
	C
	diff <(./matrix) <(grep -E '^\|[^|]*(\| (Yes|No) )+\|$' "$TOP/Documentation/boards.md")
}
