#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Call graphs on the less usual boards. Each test boots its own.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python

setup() {
	OUT=$BATS_TEST_TMPDIR/out
	PROGRAMS=$BATS_TEST_TMPDIR/programs
}

@test "signed return addresses are stripped, by both methods" {
	build_chain "$ARM64" gcc signed -mbranch-protection=pac-ret+leaf
	build_chain "$ARM64" gcc signed-omit -mbranch-protection=pac-ret -fomit-frame-pointer
	build_errands "$ARM64"
	boot_programs arm64 --qemu -cpu --qemu max,pauth-impdef=on <<-'SCRIPT'
		grep -q paca /proc/cpuinfo
		record auto every_chain
		record fp every_chain --unwind=fp
		record errands every_errand
	SCRIPT
	judge auto 98 signed signed-omit
	judge fp 98 signed
	assert_zero_reaches_kernel 'ksys_read;vfs_read;read_zero'
}

@test "in NMIs, and for a 32-bit process on a 64-bit kernel" {
	build_chain "$ARM64" gcc fp
	build_chain "$ARM64" gcc omit -fomit-frame-pointer
	boot_programs arm64-nmi <<<'record auto every_chain'
	judge auto 98 fp omit

	rm "$PROGRAMS"/*
	build_chain "$ARM" gcc thumb -funwind-tables
	boot_programs arm64 --add "$(debian_files armhf libc6)/lib:lib" <<<'record auto every_chain'
	judge auto 98 thumb
}

@test "Python stacks are whole on x86, where neither it nor its trampolines keep frame pointers" {
	boot_python x86 amd64 <<<'sleep 3; operf -g --timer-rate=10000 -d /out/pi python3.13 -X perf pi.py 30000'
	assert_python_stacks_whole
}

@test "a raw capture is unwound on the host" {
	build_chain "$ARM64" gcc omit -fomit-frame-pointer
	boot_programs arm64 <<-'SCRIPT'
		opcontrol --transient --session-dir=/tmp/unused "$SAMPLING" --callgraph=64 --unwind=tables --start-daemon
		opcontrol --session-dir=/tmp/unused --shutdown
		exec 3</dev/oprofile/buffer
		cat <&3 >/out/raw &
		echo 1 >/dev/oprofile/enable
		every_chain
		echo 0 >/dev/oprofile/enable
		sleep 1
		kill $!
	SCRIPT
	opunwind --root="$OUT/root" <"$OUT/raw" >"$OUT/unwound"
	oprofiled --session-dir="$OUT/replayed" --replay "$OUT/unwound"
	judge replayed 98 omit
}

@test "Debian's stripped Thumb sqlite3, which has no tables, is whole with the default settings" {
	install -D "$TOP/tests/demo/orders" "$PROGRAMS/orders"
	boot_programs armv7 --package sqlite3 <<<'operf -g -e CPU_CYCLES:200000 -d /out/sql ./orders 2'
	TRULY=97 assert_stacks sql 95 '^sqlite3;' '^sqlite3;[^[]'
}

# kernel_stacks BOARD TRIPLE [SETTING]
kernel_stacks() {
	build_errands "$2"
	boot_programs "$1" <<<"SAMPLING=${3:-\$SAMPLING}; record errands every_errand"
	assert_zero_reaches_kernel '(vfs|ksys)_read;(.*;)?read_zero'
	assert_sort_reaches_main
	assert_threads_and_signals
}

@test "Linux 5.10 on arm64" { kernel_stacks arm64-5.10 "$ARM64"; }
@test "Linux 5.10 on armv7" { kernel_stacks armv7-5.10 "$ARM"; }
@test "Linux 5.10 on x86" { kernel_stacks x86-5.10 x86_64-linux-gnu --timer-rate=25000; }
@test "Linux 6.12 on armv7" { kernel_stacks armv7-6.12 "$ARM"; }
@test "the newest Linux on arm64" { kernel_stacks arm64-7.3 "$ARM64"; }
@test "the newest Linux on x86" { kernel_stacks x86-7.3 x86_64-linux-gnu --timer-rate=25000; }
