#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Call graphs on the armv7 board: ARM and Thumb code from both compilers, with each kind of table.

load ../lib/common
load ../lib/programs
load ../lib/stacks

BUILDS=({gcc,clang}-{arm,thumb})

setup_file() {
	local build flags
	for build in "${BUILDS[@]}"; do
		flags=("-m${build#*-}" -fomit-frame-pointer)
		build_chain "$ARM" "${build%-*}" "$build-bare" "${flags[@]}"
		build_chain "$ARM" "${build%-*}" "$build-debug" "${flags[@]}" -g
		build_chain "$ARM" "${build%-*}" "$build-exidx" "${flags[@]}" -funwind-tables
		build_chain "$ARM" "${build%-*}" "$build-fp" "${flags[0]}" -fno-omit-frame-pointer
	done
	build_chain "$ARM" gcc apcs-fp -marm -mapcs-frame -fno-omit-frame-pointer
	build_errands "$ARM"
	build_awkward_errands "$ARM"
	build_musl_errands "$ARM" armhf
	boot_programs armv7 <<-'SCRIPT'
		record auto every_chain
		record fp every_chain --unwind=fp
		record lazy 'never_bound gcc-arm-fp gcc-thumb-bare'
		record errands every_errand
		record musl './errands-musl sort 150'
		record kernel kernel_errands
		record forked './memory-errands fork 1500000'
		record helpers './memory-errands helpers 1000000'
		capture_copies /out/guard.raw './memory-errands guard 300000'
	SCRIPT
}

@test "chains are whole from .ARM.exidx" {
	judge auto 98 "${BUILDS[@]/%/-exidx}"
}

@test "chains are whole from .debug_frame" {
	judge auto 98 "${BUILDS[@]/%/-debug}"
}

@test "chains are whole with no table at all, with or without frame pointers" {
	judge auto 98 "${BUILDS[@]/%/-bare}" "${BUILDS[@]/%/-fp}" apcs-fp
}

@test "chains are whole through the loader's lazy binder" {
	TRULY=99.7 judge lazy 98 gcc-arm-fp gcc-thumb-bare
}

@test "--unwind=fp follows gcc's, clang's and APCS frame records" {
	TRULY=96.5 judge fp 90 gcc-arm-fp clang-arm-fp clang-thumb-fp apcs-fp
}

@test "--unwind=fp cuts all other code, and never gives a false frame" {
	judge fp 0 gcc-thumb-fp "${BUILDS[@]/%/-bare}" "${BUILDS[@]/%/-debug}" "${BUILDS[@]/%/-exidx}"
}

@test "a qsort callback is traced through Debian's libc to main" {
	assert_sort_reaches_main
}

@test "in musl, a qsort callback's stack is right or cut" {
	assert_musl_ends_cleanly
}

@test "a read of /dev/zero is one stack from main into the kernel" {
	assert_zero_reaches_kernel 'ksys_read;vfs_read;read_zero'
}

@test "threads are whole, and signal handlers are marked" {
	assert_threads_and_signals
}

@test "a forked child's stack reaches main, through pages that it has not touched" {
	assert_forked_child_is_whole forked
}

@test "a copy stops at a page that is PROT_NONE" { assert_guard_page_is_not_copied; }

@test "the kernel's user helpers have names and callers" { assert_helper_has_caller helpers; }

@test "a softirq's stack leads off the interrupt stack, to main" { assert_softirq_reaches_main; }

@test "kernel stacks are whole from prologues and epilogues" { assert_kernel_stacks_are_whole 98.5 97; }

# The unwinder took the registers to be on the stack already, and so skipped library_enter.
@test "a trap at a push of floating-point registers gives no false caller" {
	local build library push
	for build in clang-arm-bare clang-thumb-bare; do
		library=$PROGRAMS/lib$build.so
		push=$("$ARM-objdump" -d "$library" | awk '/\tvpush/ { print $1; exit }')
		make_session "$WORK/$build" <<-SCRIPT
			depth 8
			event CPU_CYCLES 1000
			file $library
			program
			call $(address_of "$library" library_enter 4)
			call $(printf %x $((0x${push%:} + 4)))
			kernel vmlinux
			at 1000 1
		SCRIPT
		assert_contains "$(report "$WORK/$build" --root=/ --format=folded 2>/dev/null)" \
			'[stack cut: unreadable];library_inner;'
	done
}
