#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Reading user memory on kernels and in programs that make that hard.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

setup() { OUT=$BATS_TEST_TMPDIR/out PROGRAMS=$BATS_TEST_TMPDIR/programs; }

# A panic fails the boot.
@test "a huge page with PROT_NONE is not taken for a table, with the macros of older kernels" {
	build_awkward_errands "$ARM64"
	boot_programs arm64 --test-build old-leaf-macros --memory 1024 <<-'SCRIPT'
		record hidden './memory-errands huge-hidden 1500000' --unwind=tables
		grep thp_fault_alloc /proc/vmstat >/out/huge_pages
	SCRIPT
	assert_between "$(cut -d ' ' -f 2 "$OUT/huge_pages")" 1 1000
	assert_stacks hidden 100 '^memory-errands;.*spin [0-9]' ';main;(beside_hidden_huge_page;)?spin '
}

# With 1.5 GB, programs' pages are in high memory.
@test "on PREEMPT_RT, ARMv7's programs have names and whole stacks" {
	build_errands "$ARM"
	boot_programs armv7-rt --memory 1536 <<-'SCRIPT'
		record errands './errands sort 200; ./errands-clock clock 200000'
		SAMPLING=--event=CPU_CYCLES:20000
		record flat './errands sort 200' --callgraph=0
	SCRIPT
	assert_sort_reaches_main
	assert_between "$(symbols flat errands | samples_of spin)" 500 100000
	assert_lacks "$(symbols flat errands)$(symbols errands errands-clock)" 'address space busy'
	assert_contains "$(symbols errands errands-clock)" clock_gettime
}

# assert_child_has_frames SESSION [ARG...]
assert_child_has_frames() {
	local folded child parent
	folded=$(report "$@" --format=folded --fold-python 2>/dev/null)
	child=$(awk '/;in_child / { n += $NF } END { print n + 0 }' <<<"$folded")
	parent=$(awk '/;in_parent / { n += $NF } END { print n + 0 }' <<<"$folded")
	assert_share "$child" $((child + parent)) 72..78 4 2
}

@test "on ARMv7, a forked Python has its frames, with high memory too" {
	boot_python armv7 armhf 3.11 --memory 1536 <<<'step forked operf -d /out/forked -e cycles:100000 --python python3 forked.py 60000'
	assert_child_has_frames forked
}

@test "Python has its frames with tagged pointers, and in a forked child that waits" {
	"$ARM64-gcc" -O2 -shared -fPIC -o "$BATS_TEST_TMPDIR/tagging.so" "$TOP/tests/python/tagging.c"
	boot_python arm64 arm64 3.11 --add "$BATS_TEST_TMPDIR/tagging.so" <<-'SCRIPT'
		step tagged operf -d /out/tagged -e cycles:100000 --python \
			env LD_PRELOAD=/work/tagging.so PYTHONMALLOC=malloc python3 forked.py 30000
		printf 'import os, time\ndef dozes():\n time.sleep(1)\nos.wait() if os.fork() else dozes()\n' >dozes.py
		step waiting operf -d /out/waiting --wall --python python3 dozes.py
	SCRIPT
	assert_child_has_frames tagged
	assert_contains "$(report waiting event:WALL --format=folded --fold-python 2>/dev/null)" ';dozes (dozes.py)'
}
