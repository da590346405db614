#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Call graphs on the stock arm64 board, by each method.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/programs
load ../lib/stacks

WITH_RECORDS=(gcc-fp clang-fp gcc-O0)
WITHOUT_RECORDS=(gcc-omit clang-omit debug-frame)

setup_file() {
	build_chain "$ARM64" gcc gcc-fp -g
	build_chain "$ARM64" clang clang-fp -fno-omit-frame-pointer
	build_chain "$ARM64" gcc gcc-O0 -O0
	build_chain "$ARM64" gcc gcc-omit -fomit-frame-pointer
	build_chain "$ARM64" clang clang-omit -fomit-frame-pointer
	build_chain "$ARM64" gcc debug-frame -g -fomit-frame-pointer -fno-unwind-tables \
		-fno-asynchronous-unwind-tables
	build_errands "$ARM64"
	build_awkward_errands "$ARM64"
	"$ARM-gcc" -O2 -static -o "$PROGRAMS/compat-errands" "$STACKS/memory_errands.c"
	build_musl_errands "$ARM64" arm64
	"$ARM64-gcc" -O2 -pthread -o "$PROGRAMS/last-calls" "$STACKS/last_calls.c"
	boot_programs arm64 <<-'SCRIPT'
		# With builtins, as any program that is run is sampled too, and has its stacks copied.
		read_so_far() {
			echo 1 >/dev/oprofile/dump && read -r _ </dev/oprofile/dump_wait
			read -r daemon </dev/oprofile/reader_pid
			read -r _ bytes <"/proc/$daemon/io"
			read -r samples </dev/oprofile/stats/interrupts
		}
		# The bytes that the daemon reads for each sample, once opunwind knows the program.
		traffic() {
			"./$1" 50000
			read_so_far
			bytes_before=$bytes samples_before=$samples
			"./$1" 400000
			read_so_far
			echo $(((bytes - bytes_before) / (samples - samples_before))) >"/out/$1.bytes"
		}

		record auto every_chain
		record tables every_chain --unwind=tables
		record lazy 'never_bound gcc-fp gcc-omit'
		record errands every_errand
		for method in fp tables; do record "last-$method" './last-calls 3000' --unwind=$method; done
		record musl './errands-musl sort 150'
		record kernel kernel_errands
		for method in fp tables; do record "forked-$method" './memory-errands fork 1500000' --unwind=$method; done
		record huge './memory-errands huge-stack 1500000'
		record helpers './compat-errands helpers 1000000'
		capture_copies /out/guard.raw './memory-errands guard 300000'
		cp chain-gcc-fp chain-gcc-fp+150
		(SAMPLING=--event=CPU_CYCLES:100000 record deep './chain-gcc-fp+150 24000 150' --callgraph=200)
		record shallow './chain-gcc-omit 100000' --callgraph=5
		record short './chain-gcc-omit 100000' --stack-copy-size=256
		mkdir /mnt/disk
		mount -t tmpfs none /mnt/disk
		cp chain-gcc-omit /mnt/disk/
		record traffic 'traffic chain-gcc-fp; traffic chain-gcc-omit
			/mnt/disk/chain-gcc-omit 20000; opcontrol --stop; sleep 7; step umount umount /mnt/disk'
		rm /usr/bin/opunwind chain-gcc-fp+150
		record alone every_chain
	SCRIPT
	cp "$PROGRAMS/chain-gcc-fp" "$OUT/root/work/chain-gcc-fp+150"
}

@test "a plain --callgraph gives whole chains, with and without frame pointers" {
	judge auto 98 "${WITH_RECORDS[@]}" "${WITHOUT_RECORDS[@]}"
}

@test "a program with frame pointers is soon spared the copies, and no copy reaches the session" {
	assert_between "$(<"$OUT/chain-gcc-fp.bytes")" 100 600
	assert_between "$(<"$OUT/chain-gcc-omit.bytes")" 1100 9000
	assert_between "$(stat -c %s "$OUT/traffic/samples/current/profile")" 1000 400000
}

@test "opunwind lets go of files, so that their file system can be unmounted" {
	load_step umount
	assert_equal "$status" 0
}

@test "tables alone give whole chains" {
	judge tables 98 "${WITH_RECORDS[@]}" "${WITHOUT_RECORDS[@]}"
}

@test "chains are whole through the loader's lazy binder" {
	judge lazy 98 gcc-fp gcc-omit
}

@test "without opunwind, frame pointers give whole chains, leaves and prologues included" {
	judge alone 98 "${WITH_RECORDS[@]}"
}

@test "without opunwind, code with no frame pointers is cut, never false, and the report says where" {
	judge alone 0 "${WITHOUT_RECORDS[@]}"
	run -0 --separate-stderr report alone -c
	assert_contains "$stderr" "in /work/chain-gcc-omit: a function keeps no frame pointer. Record with opunwind"
}

@test "a frame-pointer stack whose binary is missing, or only a debug file, is cut and says why" {
	mkdir -p "$WORK/missing/work" "$WORK/debug/work"
	"$ARM64-objcopy" --only-keep-debug "$PROGRAMS/chain-gcc-fp" "$WORK/debug/work/chain-gcc-fp"
	for root in missing debug; do
		run -0 --separate-stderr report alone -c --root="$WORK/$root" chain-gcc-fp
		assert_contains "$stderr" "in /work/chain-gcc-fp: the file that was profiled could not be read"
	done
}

@test "a chain of 160 frames is whole" {
	judge deep 98 gcc-fp+150
}

@test "the depth limit and a short copy each cut stacks, and say so" {
	judge shallow 0 gcc-omit
	assert_stacks shallow 100 ';leaf [0-9]' \
		'cut: depth.;descend;library_enter;library_inner;callback;roomy;leaf '
	judge short 0 gcc-omit
	assert_stacks short 100 ';leaf [0-9]' 'cut: copy-too-short'
}

@test "the tree shows the function that was inlined into callback" {
	run -0 --separate-stderr report auto --tree -t 1 chain-gcc-fp
	assert_contains "$(awk '{ printf "%s;", $NF == "[inlined]" ? $(NF - 1) : $NF }' <<<"$output")" \
		";callback;folded_in;roomy;leaf;"
}

@test "a qsort callback is traced through Debian's libc to main" {
	assert_sort_reaches_main
}

@test "in musl, a qsort callback's stack is right or cut" {
	assert_musl_ends_cleanly
}

@test "a read of /dev/zero is one stack from main into the kernel" {
	assert_zero_reaches_kernel 'el0t_64_sync;.*;__arm64_sys_read;ksys_read;vfs_read;read_zero'
}

@test "a system call that ends its function is not charged to the next function" {
	local session call samples
	for session in last-fp last-tables; do
		for call in rt_sigreturn exit; do
			samples=$(count_stacks "$session" "^last-calls;.*;__arm64_sys_${call}[; ]" .)
			assert_between "${samples#* }" 100 100000
		done
		assert_lacks "$(report "$session" --format=folded 2>/dev/null)" never_run
	done
}

@test "a thread's exit is charged to the function that made it, whatever its symbols say" {
	local session
	for session in last-fp last-tables; do
		assert_stacks "$session" 100 '^last-calls;.*;__arm64_sys_exit[; ]' ';end_thread;el0t_64_sync;'
	done
}

@test "a new thread has none of its creator's frames" {
	local session
	for session in last-fp last-tables; do
		assert_equal "$(report "$session" --format=folded 2>/dev/null | grep ';ret_from_fork' |
			grep -E '^last-calls;.*(main|pthread_create)')" ''
		assert_between "$(count_stacks "$session" '^last-calls;' '^last-calls;[^;]*;ret_from_fork' 2>/dev/null |
			cut -d ' ' -f 1)" 1 100000
	done
}

@test "a forked child's stack reaches main, through pages that it has not touched" {
	assert_forked_child_is_whole forked-fp
	assert_forked_child_is_whole forked-tables
	assert_stacks huge 100 '^memory-errands;.*spin [0-9]' ';in_huge_page;set_up;serve;in_child;spin '
}

@test "a copy stops at a page that is PROT_NONE" { assert_guard_page_is_not_copied; }

@test "the kernel's helpers for 32-bit programs have names and callers" { assert_helper_has_caller helpers; }

@test "a softirq's stack leads off the interrupt stack, to main" { assert_softirq_reaches_main; }

@test "threads are whole, and signal handlers are marked" {
	assert_threads_and_signals
}
