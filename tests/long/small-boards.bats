#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Little memory, flash that wears, and 32-bit kernels.

load ../lib/common
load ../lib/device-pointer

@test "on 64 MB with four cores, ten minutes of new stacks kill nothing, and totals are exact" {
	# The root is in memory, and has no room for the report tools.
	mkdir "$BATS_TEST_TMPDIR/bin"
	aarch64-linux-gnu-strip -o "$BATS_TEST_TMPDIR/bin/opunwind" \
		"$("$TOP/tests/rig/board" arm64-bare --tools --print programs)/opunwind"
	boot arm64-bare --memory 64 --cpus 4 --timeout 3000 --add "$BATS_TEST_TMPDIR/bin:usr/bin" --package libdw1 \
		--workload manystacks <<'GUEST'
set -e
kilobytes() { awk -v name="$1:" '$1 == name { print $2 }' "$2"; }
own_memory() {
	for pid in $(pidof oprofiled opunwind); do kilobytes RssAnon "/proc/$pid/status"; done |
		awk -v sum="$(($(kilobytes VmallocUsed /proc/meminfo) - vmalloc))" '{ sum += $1 } END { print sum }'
}
work() {
	for _ in 1 2 3; do ./manystacks 600000 & done
	for _ in $(seq 20); do sleep 30 && opcontrol --dump && own_memory; done
	grep -lx opunwind /proc/[0-9]*/comm | cut -d/ -f3 >/out/unwinder
	tr '\0' '\n' <"/proc/$(cat /out/unwinder)/environ" >/out/environment
}
./manystacks 620000 20 &
application=$!
opcontrol --init
sleep 10
kilobytes MemAvailable /proc/meminfo >/out/available
vmalloc=$(kilobytes VmallocUsed /proc/meminfo)
record changing --callgraph=64 work
wait $application
GUEST
	load_step changing
	echo "# available $(<"$OUT/available") KB, used at most $(sort -n <<<"$output" | tail -n 1) KB," \
		"$(driver changing sample_stored) of $(driver changing sample_received) stored" >&3
	assert_equal "$status" 0
	assert_lacks "$(<"$OUT/dmesg")" 'Out of memory'
	assert_between "$(<"$OUT/unwinder")" 1 100000
	# glibc's cache stops the unwinder only in some runs, so check that it is off.
	assert_contains "$(<"$OUT/environment")" tcache_count=0
	assert_between "$(sort -n <<<"$output" | tail -n 1)" 1 $(($(<"$OUT/available") / 8))
	# The unwinder's 1 MB is more than its share here, and the daemon's limit makes up for it.
	limit=$(sed -n 's/.*memory limit of \([0-9]*\) KB/\1/p' "$OUT/changing/samples/oprofiled.log")
	assert_between $((limit + 1024)) 1280 $(($(<"$OUT/available") / 12))
	assert_accounted changing
	assert_contains "$(warnings changing)" 'less detail'
}

@test "normal users' dumps stop once they have written their allowance, and root's go on" {
	boot arm64-bare --workload capture --workload split <<'GUEST'
set -e
./capture 40000 50 20 | oprofiled --replay -
opcontrol --transient --start --event=CPU_CYCLES:1000000 --memory-limit=100000
stat -c %s /var/lib/oprofile/samples/current/profile >/out/size
dumps=0
while [ $dumps -lt 50 ] && ./split 5 && as_user 'opcontrol --dump' 2>/out/refusal; do dumps=$((dumps + 1)); done
echo $dumps >/out/dumps
opcontrol --dump
opcontrol --stop
sleep 300
as_user 'opcontrol --dump'
GUEST
	size=$(<"$OUT/size")
	assert_between $(($(<"$OUT/dumps") * size)) $((16 << 20)) $(((17 << 20) + size))
	assert_contains "$(<"$OUT/refusal")" root
}

@test "on ARMv7 too, by tables and by frame pointers, a stack walk reads no device" {
	(walk_past_device_pointer armv7)
	walk_past_device_pointer armv7-5.10
}
