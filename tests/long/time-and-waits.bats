#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names, timelines and wall time: on other boards, under stress, and for long.

load ../lib/common
load ../lib/waits

setup() { OUT=$BATS_TEST_TMPDIR/out; }

@test "wall time on ARMv7" {
	record_waits armv7 --shift 3
	assert_wall_shares
	assert_rivals_share_a_cpu
}

@test "wall time on x86" {
	record_waits x86 --shift 3
	assert_wall_shares
	assert_rivals_share_a_cpu
}

# Wall time follows the clock, so the host's will do whatever its load.
@test "threads that run on two CPUs are both seen running, on x86" {
	boot x86 --cpus 2 --timeout 60 --workload waits <<'GUEST'
sleep 3
record apart '-F=100 --wall' ./waits apart 4000
GUEST
	for name in first second; do
		assert_between "$(wall_samples apart '' thread:$name state:running)" 360 420
	done
}

# Going through the others takes about half of the 5 ms between one's wake-ups.
@test "threads that wake while thousands of others are counted are not taken for runnable" {
	boot arm64-bare --shift 4 --workload waits <<'GUEST'
./waits crowd 1000000 1500 &
until grep -q '^Threads:.1511$' /proc/$!/status; do sleep 0.2; done
record crowd '-F=100 --wall --unwind=fp' sleep 10
GUEST
	total=$(wall_samples crowd '' thread:ticker)
	assert_between "$total" 9500 10500
	assert_between "$(wall_samples crowd '' thread:ticker state:runnable)" 0 $((total / 5))
}

@test "io_uring's workers have no user side, and their waits are kept with or without callers" {
	boot arm64 --shift 2 --workload uring <<'GUEST'
set -e
record deep '-F=100 --wall' ./uring 2000
echo 0 >/dev/oprofile/backtrace_depth
oprofiled --wall --session-dir=/out/flat
echo 1 >/dev/oprofile/enable
./uring 2000
opcontrol --shutdown --session-dir=/out/flat
GUEST
	assert_between "$(wall_samples deep ';io_sq_thread' 'thread:iou-*' state:asleep,dormant)" 195 202
	assert_equal "$(wall_samples deep 'stack cut' 'thread:iou-*' state:asleep,dormant)" 0
	assert_between "$(wall_samples flat '' 'thread:iou-*' state:asleep,dormant)" 195 202
}

@test "names and windows on ARMv7 and x86" {
	for board in armv7 x86; do
		boot $board --shift 2 --workload names --workload moments <<'GUEST'
sleep 3
record names -F=5000 ./names 600
record intruder '-F=5000 --timeline' ./moments intruder
GUEST
		assert_share "$(symbols names thread:alpha | total_samples)" "$(symbols names process:names | total_samples)" 49.3..50 2 1
		assert_between "$(symbols intruder "time:$(<"$OUT/intruder.out")" | percent_of intruder)" 95 100
	done
}

# Under KASAN the dumps and hotplug can take a minute. The churn is long enough to overlap them.
@test "threads that start and exit at top rate on four CPUs give no false stack, under lockdep and KASAN" {
	boot arm64-debug --cpus 4 --timeout 1200 --tools --workload waits <<'GUEST'
set -e
churn() {
	./waits churn 80000 &
	for _ in 1 2 3; do
		sleep 2 && echo mark >/dev/oprofile/mark && opcontrol --dump
		for state in 0 1; do for cpu in 1 2 3; do echo $state >/sys/devices/system/cpu/cpu$cpu/online; done; done
		echo 0 >/dev/oprofile/enable && echo 1 >/dev/oprofile/enable
	done
	wait
}
record churn '--event=CPU_CYCLES:20000000 --wall=200 --timeline' churn
opcontrol --deinit
scan_for_leaks
GUEST
	assert_churn_is_true churn
}

# The sampler runs for up to a quarter of the time here, so some of the 40 bursts come within a
# round. Paying for such a burst would leave the whole pause after it with no round. Only a
# preemptible kernel lets a burst in.
@test "time that the sampler spends waiting does not count against --cpu-limit" {
	boot arm64-rt --shift 4 --workload waits --workload preempt <<'GUEST'
set -e
./waits crowd 60000 100 &
sleep 3
record preempted '--event=CPU_CYCLES:1000000 --wall=1000' sh -c './preempt "$(pidof oprofile-wall)" 40'
GUEST
	assert_equal "$(wc -l <"$OUT/preempted.out")" 40
	assert_between "$(sort -n "$OUT/preempted.out" | head -n 1)" 2 200
}

@test "names add under 1 KB to the session of 5,000 short runs of one program" {
	boot arm64-bare --timeout 1200 <<'GUEST'
set -e
load_profiler
cat /dev/oprofile/buffer >/out/named &
sleep 1 && echo 1 >/dev/oprofile/enable
for _ in $(seq 5000); do /bin/uname >/dev/null; done
echo 0 >/dev/oprofile/enable && echo 1 >/dev/oprofile/dump && cat /dev/oprofile/dump_wait && kill $!
GUEST
	cd "$OUT"
	# The same capture, with the names in its task records blanked.
	perl -0777 -pe 'for (my $at = 16; $at < length;) {
		my ($size, $type) = unpack "VV", substr $_, $at, 8;
		substr($_, $at + 32, $size - 32) = "\0" x ($size - 32) if $type == 7;
		$at += $size }' named >nameless
	for capture in named nameless; do oprofiled --replay $capture --session-dir=$capture.session; done
	added=$(($(stat -c %s named.session/samples/current/profile) - $(stat -c %s nameless.session/samples/current/profile)))
	echo "# names added $added bytes to $(stat -c %s nameless.session/samples/current/profile)" >&3
	assert_between "$added" 1 1023
}

# smaps is exact, whereas the kernel updates the figures of "status" in batches.
@test "a flight recorder left for 30 minutes has flat memory, and writes nothing" {
	boot arm64-bare --shift 4 --timeout 3000 --workload split <<'GUEST'
set -e
fly() {
	for _ in 1 2 3; do
		for _ in $(seq 60); do ./split 100 >/dev/null && sleep 10; done
		awk '/^Anonymous/ { print $2 }' "/proc/$(pidof oprofiled)/smaps_rollup"
	done
	ls /out/flight/samples >/out/written
	opcontrol --snapshot=last
}
record flight '--event=CPU_CYCLES:2000000 --timeline=10 --save-interval=0' fly
GUEST
	mapfile -t kilobytes <"$OUT/flight.out"
	echo "# the daemon's own KB, by thirds: ${kilobytes[*]}" >&3
	# The totals grow with each new address, in tables that may double at any time, so each address
	# is allowed 128 bytes. That must stay below the 2,400 KB that keeping every sample would add.
	addresses=$(symbols flight --details --separate=kernel | grep -c '^  [0-9a-f]')
	assert_between "$addresses" 10 16000
	assert_between "${kilobytes[2]}" 1 $((kilobytes[0] + 100 + addresses / 8))
	assert_equal "$(<"$OUT/written")" oprofiled.log
	assert_samples "$(symbols flight session:last | total_samples)" 5000..5050 1
}

@test "a boot can be profiled from the first line of init" {
	{
		sed -n '/^#!\/bin\/sh/,/^```/p' "$TOP/Documentation/timeline.md" | sed '$d; s|^exec /sbin/init.*|exec /init|; s|^#!/bin/sh|#!/bin/busybox sh|' |
			sed '1a /bin/busybox mount -t proc proc /proc; /bin/busybox --install -s; /bin/busybox umount /proc'
	} >"$BATS_TEST_TMPDIR/early"
	chmod +x "$BATS_TEST_TMPDIR/early"
	boot arm64-bare --shift 2 --append rdinit=/work/early --add "$BATS_TEST_TMPDIR/early" --workload split <<'GUEST'
set -e
printf '#!/bin/sh\n./split 220\n' >S20conf && chmod +x S20conf && ./S20conf
opcontrol --shutdown
cp -r /dev/boot-profile /out/boot
GUEST
	run -0 --separate-stderr report boot --by=process-tree --no-idle
	assert_samples "$(samples_of S20conf <<<"$output")" 857..980 1
	assert_contains "$output" mount
	assert_contains "$(report boot --timeline 2>/dev/null)" sixty
}

@test "speedscope reads a trace, and finds the intruder's 15 ms" {
	command -v npm >/dev/null || skip 'speedscope comes from npm'
	cd "$BATS_TEST_TMPDIR"
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix . speedscope@1.25.0
	boot arm64-bare --shift 3 --tools --workload moments <<<'operf -d /out/s -g -e cycles:200000 --timeline ./moments intruder'
	report s --format=trace process:moments -o trace.json
	echo "speedscope.loadFileFromBase64('trace.json', '$(base64 -w 0 trace.json)')" >profile.js
	as_root=()
	((EUID)) || as_root=(--no-sandbox)
	chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
		--disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=browser \
		--enable-unsafe-swiftshader --window-size=1400,1000 --virtual-time-budget=20000 "${as_root[@]}" --dump-dom \
		"file://$PWD/node_modules/speedscope/dist/release/index.html#localProfilePath=$PWD/profile.js&view=sandwich" >page 2>/dev/null
	run -0 grep -oE '[0-9.]+ms \([^)]*\) +[0-9.]+ms \([^)]*\) +intruder' < <(sed 's/<[^>]*>/ /g' page)
	assert_between "${output%%ms*}" 14 15.5
}
