#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names and stacks of what products run: stripped code, updated images, eBPF, JITs, Go and C++.

load ../lib/common
load ../lib/programs
load ../lib/stacks

# Two images whose programs differ in nothing that an inode shows.
build_images() {
	local slot
	for slot in a b; do
		mkdir "$WORK/$slot"
		build "$ARM64" "$WORK/$slot/app" shares.c "-Dsixty=${slot}_sixty"
		SOURCE_DATE_EPOCH=1700000000 mksquashfs "$WORK/$slot" "$PROGRAMS/$slot.img" -quiet -no-progress
	done
	assert_equal "$(wc -c <"$WORK/a/app")" "$(wc -c <"$WORK/b/app")"
}

setup_file() {
	build_runtimes "$ARM64" arm64
	build_images
	mkdir "$WORK/unstripped"
	build "$ARM64" "$WORK/unstripped/tables" shares.c
	build "$ARM64" "$WORK/unstripped/bare" shares.c -fno-asynchronous-unwind-tables -fno-unwind-tables
	build "$ARM" "$WORK/unstripped/thumb" shares.c -mthumb -static
	"$ARM64-strip" -o "$PROGRAMS/tables" "$WORK/unstripped/tables"
	"$ARM64-strip" -o "$PROGRAMS/bare" "$WORK/unstripped/bare"
	"$ARM-strip" -o "$PROGRAMS/thumb" "$WORK/unstripped/thumb"
	build "$ARM64" "$PROGRAMS/moves" moves.c
	build "$ARM64" "$PROGRAMS/filters" filters.c
	"$ARM64-g++" -O2 -o "$PROGRAMS/throws" "$STACKS/throws.cc"
	boot arm64 --tools --kmod loop --kmod squashfs --package libstdc++6 --add "$PROGRAMS:work" <<-'SCRIPT'
		USER=--event=CPU_CYCLES:25000:0:0:1
		update() {
			for slot in a a a a a a b b; do
				mount -t squashfs -o loop,ro $slot.img /mnt && /mnt/app 6000000 && umount /mnt || return
			done
		}
		# stopped_jit COMMAND: runs it between the writing of a map and the code.
		stopped_jit() {
			./moves stopped &
			until grep -q stopped /proc/$!/status; do usleep 100; done
			eval "$1" && kill -CONT $! && wait $!
		}
		mkdir -p /mnt
		record stripped $USER sh -c 'for name in tables bare thumb; do ./$name 30000000; done'
		record update $USER update
		record bpf --event=CPU_CYCLES:25000 ./filters
		record memfd $USER ./moves memfd ./tables 30000000
		record moved $USER sh -c 'for mode in text private shared zero file child; do ./moves $mode; done'
		record refused $USER stopped_jit 'chown 1000 /tmp/perf-$!.map'
		for method in auto fp; do
			record $method "--callgraph=32 --unwind=$method" sh -c './fibers; ./goroutine'
		done
		record throws '--event=CPU_CYCLES:50000 --callgraph=32' ./throws
		date -s @100 >/dev/null
		record stepped $USER stopped_jit 'date -s @1790000000'
	SCRIPT
}

@test "a stripped program has three rows, with and without tables, and as Thumb" {
	local name
	for name in tables bare thumb; do assert_unnamed_shares stripped "$WORK/unstripped/$name"; done
}

@test "a program in an updated image is not taken for the one before" {
	STRETCHES=8 assert_shares "$(symbols update --image-path="$WORK/a,$WORK/b" -i '?_sixty')" a_sixty=75 b_sixty=25
}

@test "eBPF programs that take each other's place keep their own names" {
	load_step bpf
	assert_between "$(sort -u <<<"$output" | cut -d' ' -f1 | uniq -d | wc -l)" 1 8
	assert_share "$(symbols bpf -i 'bpf_prog_*_three' | total_samples)" \
		"$(symbols bpf -i 'bpf_prog_*_three,bpf_prog_*_one' | total_samples)" 75 2 16
	assert_lacks "$(symbols bpf)" outside
}

@test "a program that ran from a memfd is found under another name" {
	assert_shares "$(symbols memfd --image-path="$WORK/unstripped" -x '*payload*')" sixty=60 thirty=30 ten=10
}

# has_all_samples SESSION FUNCTION [TRUTH]: it ran for 20 million cycles.
has_all_samples() { assert_samples "$(symbols "$1" --merge=all | samples_of "$2")" "${3:-800}" 1; }

@test "text that was moved to anonymous memory keeps its names" { has_all_samples moved was_moved; }

@test "generated code is named in any kind of mapping, and in a forked child" {
	local mode
	for mode in private shared zero child; do has_all_samples moved "jit_$mode"; done
	# The first samples are taken before the file has proved not to be ELF.
	has_all_samples moved jit_file 790..800
}

@test "a JIT's map is used after the clock has been set" { has_all_samples stepped jit_stopped; }

@test "a map that is refused is reported, with the reason" {
	assert_lacks "$(symbols refused)" jit_stopped
	assert_contains "$(warnings refused)" '.map was not used: it belongs to another user'
}

@test "a fiber's stack is whole, by either method" {
	assert_fiber_is_whole auto
	assert_fiber_is_whole fp
}

@test "a goroutine's stack is whole and named, in a stripped program, by either method" {
	assert_goroutine_is_whole auto
	assert_goroutine_is_whole fp
	assert_contains "$(symbols auto -g | head -n 2)" chain.go:9
}

@test "no stack has a false call while an exception is handed over" { assert_true_throws throws; }
