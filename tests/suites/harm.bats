#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The board's own work comes first: its devices, its memory, and filesystems that stall.

load ../lib/common
load ../lib/device-pointer

@test "a kernel stack walk does not read a device whose address is in a register" {
	walk_past_device_pointer arm64-bare
}

# The kernel has 8 KB of it for all modules (PERCPU_MODULE_RESERVE), and refuses one that does not fit.
@test "the module leaves seven eighths of the static per-CPU area to other drivers" {
	local board module size
	for board in arm64 arm64-nmi armv7 x86; do
		module=$("$TOP/tests/rig/board" "$board" --print module)
		size=$(size -A "$module" | awk '$1 == ".data..percpu" { print $2 }')
		echo "$board: $size"
		assert_between "$size" 1 1024
	done
}

@test "on 32 MB a flat profile works, and a buffer too large is refused with a size that fits" {
	boot arm64-bare --memory 32 --workload split <<'GUEST'
set -e
record flat '' ./split 300
step refused opcontrol --transient --cpu-buffer-size=1048576 --start
opcontrol --transient "$(grep -o -- '--cpu-buffer-size=[0-9]*' /out/refused.err)" --start
cat "/proc/$(cat /dev/oprofile/reader_pid)/oom_score_adj" >/out/oom_score
GUEST
	assert_accounted flat
	assert_equal "$(driver flat sample_stored)" "$(driver flat sample_received)"
	assert_share "$(symbols flat | samples_of sixty)" "$(split_of flat | total_samples)" 60 5
	load_step refused
	assert_equal "$status" 1
	assert_contains "$stderr" 'over a quarter of memory'
	assert_equal "$(<"$OUT/oom_score")" 1000
}

# A program with no build ID is identified by all of its code, most of which is never paged in.
@test "a filesystem that stops answering holds up no dump, no other name and no unloading" {
	mkdir -p "$BATS_TEST_TMPDIR/served"
	cd "$BATS_TEST_TMPDIR"
	echo '.text; .space 8 << 20; .section .note.GNU-stack' |
		aarch64-linux-gnu-gcc -O2 -Wl,--build-id=none -o served/split "$TOP/tests/workloads/split.c" -x assembler -
	/sbin/mke2fs -q -t ext2 -d served disk 12M
	mv disk served/
	boot arm64 --package bindfs --kmod fuse --kmod overlay --kmod loop --kmod ext4 --kmod crc32c_generic \
		--workload split --add served <<'GUEST'
set -e
now() { read -r now _ </proc/uptime && echo "${now%.*}"; }
mkdir /mnt/fuse /mnt/overlay /mnt/loop /mnt/empty
bindfs served /mnt/fuse
mount -t overlay -o lowerdir=/mnt/fuse:/mnt/empty overlay /mnt/overlay
mount -t ext4 -o loop,ro /mnt/fuse/disk /mnt/loop
record answering --event=CPU_CYCLES:1000000 /mnt/loop/split 50
umount /mnt/loop && echo 3 >/proc/sys/vm/drop_caches && mount -t ext4 -o loop,ro /mnt/fuse/disk /mnt/loop

for where in overlay loop; do
	"/mnt/$where/split" 1000000 &
	usleep 50000
	kill -s STOP $!
	stalled="${stalled:-} $!"
done
killall -STOP bindfs
# shellcheck disable=SC2086
work() { kill -s CONT $stalled && ./split 100 && kill -s STOP $stalled; }
began=$(now)
record stalled --event=CPU_CYCLES:1000000 work
opcontrol --deinit
echo $(($(now) - began)) >/out/seconds
killall -CONT bindfs
GUEST
	assert_between "$(<"$OUT/seconds")" 0 10
	assert_accounted stalled
	run -0 symbols stalled --long-filenames
	assert_contains "$(grep /work/split <<<"$output")" sixty
	assert_contains "$(grep /mnt/loop/split <<<"$output")" 'no symbols'
	assert_contains "$(grep /mnt/overlay/split <<<"$output")" 'no symbols'
	assert_lacks "$output" 'name was lost'
	assert_contains "$(symbols answering --image-path=served)" sixty
}
