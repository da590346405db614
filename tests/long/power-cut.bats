#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Sessions on real filesystems: through power cuts on ext4, and on JFFS2.

load ../lib/common

CUTS=12

setup() { OUT=$BATS_TEST_TMPDIR; }

# with_disk <SCRIPT: each boot first puts aside the session as it was found.
with_disk() {
	{
		cat <<'GUEST'
set -e
mount -t ext4 /dev/vda /mnt
mkdir -p /mnt/found
[ ! -d /mnt/live ] || cp -a /mnt/live "/mnt/found/$(ls /mnt/found | wc -l)"
sync
GUEST
		cat
	} | boot arm64 --shift 2 --workload split --kmod virtio_mmio --kmod virtio_blk --kmod crc32c_generic \
		--kmod ext4 --qemu -drive --qemu "file=$OUT/disk,format=raw,if=none,id=disk" \
		--qemu -device --qemu virtio-blk-device,drive=disk --append sysrq_always_enabled
}

@test "a power cut at any moment leaves every finished dump, and the next start recovers" {
	/sbin/mkfs.ext4 -q "$OUT/disk" 32M
	local promised=() total=0 found
	for ((cut = 0; cut < CUTS; cut++)); do
		# Nearly all of the guest's time goes to saving, so that is where the cuts fall.
		run -125 with_disk <<GUEST
opcontrol --transient --start -e cycles:100000 --callgraph=8 --session-dir=/mnt/live >/dev/null
dump() {
	read -r stored </dev/oprofile/stats/sample_stored
	opcontrol --dump
	echo "dumped \$stored" >/dev/console
}
./split 100 && dump
{ usleep $((300000 + cut * 37313)) && echo b >/proc/sysrq-trigger; } &
while dump; do :; done
GUEST
		assert_contains "$output" 'stopped early'
		promised+=("$(sed -n 's/^dumped \([0-9]*\)$/\1/p' "$OUT/console.log" | sort -n | tail -n 1)")
	done
	with_disk <<<'cp -a /mnt/found/* /out'
	for ((cut = 0; cut < CUTS; cut++)); do
		found=$(symbols "$cut" | total_samples)
		assert_lacks "$(warnings "$cut")" damaged
		assert_between "${promised[cut]}" 900 $((found - total))
		total=$found
	done
}

@test "a session on JFFS2 outlasts a remount, and is added to" {
	boot arm64-debug --shift 1 --workload split <<'GUEST'
set -e
unset HOME
for _ in 1 2; do
	mount -t jffs2 mtd0 /mnt
	opcontrol --transient --start --event=CPU_CYCLES:500000 --session-dir=/mnt/flash
	./split 500
	opcontrol --shutdown
	cp -a /mnt/flash /out
	umount /mnt
done
GUEST
	# The handler is slow under KASAN, and its time is not sampled.
	assert_samples "$(split_of flash | total_samples)" 1870..2010 2
}
