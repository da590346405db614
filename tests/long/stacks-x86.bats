#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Call graphs on the x86 board, sampled by the timer. Its kernel unwinds by ORC.

load ../lib/common
load ../lib/programs
load ../lib/stacks

X86=x86_64-linux-gnu

setup_file() {
	build_chain "$X86" gcc gcc
	build_chain "$X86" clang clang
	build_chain "$X86" gcc gcc-fp -fno-omit-frame-pointer
	build_chain "$X86" clang clang-fp -fno-omit-frame-pointer
	build_errands "$X86"
	build_awkward_errands "$X86"
	boot_programs x86 <<-'SCRIPT'
		SAMPLING=--timer-rate=25000
		CHAIN_ROUNDS=200000
		record auto every_chain
		record fp every_chain --unwind=fp
		record lazy 'never_bound gcc gcc-fp'
		record errands every_errand
		record kernel kernel_errands
		record forked './memory-errands fork 2000000'
	SCRIPT
}

# A few stacks in a thousand are cut here, and more in the lazy binder.
@test "a plain --callgraph gives whole chains at -O2, with and without frame pointers" {
	TRULY=99.7 judge auto 98 gcc clang gcc-fp clang-fp
}

@test "chains are whole through the loader's lazy binder" {
	TRULY=99.5 judge lazy 98 gcc gcc-fp
}

@test "--unwind=fp gives whole chains with frame pointers, and no false frame without" {
	TRULY=99.7 judge fp 98 gcc-fp clang-fp
	judge fp 0 gcc clang
}

@test "a qsort callback is traced through Debian's libc to main" {
	assert_sort_reaches_main
}

@test "a read of /dev/zero is one stack from main into the kernel" {
	assert_zero_reaches_kernel 'entry_SYSCALL_64[^;]*;do_syscall_64;.*ksys_read;vfs_read;read_zero'
}

@test "threads are whole, and signal handlers are marked" {
	assert_threads_and_signals
}

@test "a copy goes on past a page that was never touched" { assert_forked_child_is_whole forked; }

@test "a softirq's stack leads off the interrupt stack, to main" { assert_softirq_reaches_main; }
