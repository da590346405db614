#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# From overflow to report on the three arm64 boards.

load ../lib/common

BOARDS=(arm64 arm64-nmi arm64-bare)

setup_file() {
	for board in "${BOARDS[@]}"; do
		boot "$board" --out "$OUT/$board" --workload split --test-module masked <<'GUEST'
set -e
record split --event=CPU_CYCLES:100000 ./split 1500

both_modes() { ./split 50 && dd if=/dev/zero of=/dev/null bs=1M count=200; }
record user --event=CPU_CYCLES:100000:0:0:1 both_modes
record kernel --event=CPU_CYCLES:100000:0:1:0 both_modes

late_module() { insmod masked.ko && echo 350 >/sys/module/masked/parameters/run; }
record masked --event=CPU_CYCLES:100000 late_module

record too_low --event=CPU_CYCLES:100 ./split 300
opcontrol --deinit

insmod "$OPROFILE_KO"
mount -t oprofilefs nodev /dev/oprofile
echo 1 >/dev/oprofile/0/enabled
echo 0x11 >/dev/oprofile/0/event
echo 100000 >/dev/oprofile/0/count
cat /dev/oprofile/buffer >/out/raw &
until echo 1 2>/dev/null >/dev/oprofile/enable; do sleep 1; done
./split 600 5 >/out/replayed.out
echo 0 >/dev/oprofile/enable
echo 1 >/dev/oprofile/dump
cat /dev/oprofile/dump_wait >/out/dump_wait
kill $!
GUEST
	done
}

on() { OUT=$BATS_FILE_TMPDIR/out/$1 && echo "on $1"; }

images_of() { report "$1" 2>/dev/null | awk '/^ *[0-9]+ / { print $NF }'; }

@test "60/30/10 is reported as such from the PMU, with the right total" {
	for board in "${BOARDS[@]}"; do
		on "$board"
		assert_equal "$(driver split active_source)" pmu
		# Lockdep makes the ticks of arm64-nmi costly.
		symbols split | ELSEWHERE=1.85 assert_split
		assert_total split 100000
		assert_accounted split
	done
}

@test "the overflow is an NMI where the kernel has them, and an IRQ elsewhere" {
	on arm64-nmi
	assert_equal "$(driver split interrupt)" nmi
	on arm64
	assert_equal "$(driver split interrupt)" irq
	on arm64-bare
	assert_equal "$(driver split interrupt)" irq
}

@test "kernel=0 and user=0 each leave only the other mode" {
	for board in "${BOARDS[@]}"; do
		on "$board"
		assert_samples "$(symbols user | samples_of sixty)" 285..305 50
		assert_equal "$(images_of user | grep -cxE 'vmlinux|oprofile')" 0
		assert_samples "$(symbols kernel | total_samples)" 800..2000
		assert_equal "$(images_of kernel | grep -cvxE 'vmlinux|oprofile')" 0
	done
}

@test "with NMIs, a module's function that masks interrupts gets its true share" {
	on arm64-nmi
	run -0 among with_interrupts_masked,with_interrupts_open masked
	# The end of each tick masks NMIs too, and is charged to the function that it interrupted.
	assert_share "$(samples_of with_interrupts_masked <<<"$output")" "$(total_samples <<<"$output")" 29.7..30 1.2 350
}

@test "without NMIs, that function is given nothing" {
	on arm64
	assert_equal "$(symbols masked | samples_of with_interrupts_masked)" 0
	# At least its own 70% of 7,000 periods, and up to all of them.
	assert_samples "$(symbols masked | samples_of with_interrupts_open)" 4900..7100 350
}

@test "a count that is too low is throttled, the shares stay true, and the report says so" {
	for board in "${BOARDS[@]}"; do
		on "$board"
		assert_contains "$(warnings too_low)" throttled
		split_of too_low | unweighted too_low | assert_split
		assert_accounted too_low
	done
}

@test "a capture made with insmod, mount, echo and cat replays on the host" {
	for board in "${BOARDS[@]}"; do
		on "$board"
		assert_equal "$(<"$OUT/dump_wait")" 0
		run -0 oprofiled --replay "$OUT/raw" --session-dir="$OUT/replayed"
		split_of replayed | assert_split 50
		assert_total replayed 100000
	done
}
