#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The audit against modules that hide samples, and seconds against a model of slow CPUs.

load ../lib/common
load ../lib/audit

setup_file() {
	boot arm64-bare --test-build unsound --shift 4 --workload split <<'GUEST'
set -e
CYCLES=--event=CPU_CYCLES:1000000 MODEL=/sys/module/oprofile/parameters
opcontrol --init
run() { name=$1 && shift && step "$name" operf --top=0 -d "/out/$name" "$@"; }
every_way() {
	record "$1-system" "$CYCLES --timeline" ./split 12000
	run "$1-children" $CYCLES sh -c './split 4000; ./split 4000 & ./split 8000; wait'
	./split 100000 &
	sleep 1
	run "$1-running" $CYCLES -p $! sleep 12
	kill $!
}
every_way sound
run sleeper $CYCLES sh -c 'for n in $(seq 200); do usleep 1000; done'
record image "$CYCLES --image=/work/split" sh -c './split 1000; dd if=/dev/zero of=/dev/null bs=1M count=100'

echo 10 >$MODEL/drop_one_in
every_way dropping
echo 0 >$MODEL/drop_one_in

for reading in 2 3 4 0; do
	echo $reading >$MODEL/stalled_reading
	run stalled-$reading $CYCLES ./split 2000
done

cp split fast && cp split slow
opcontrol --transient --start $CYCLES --session-dir=/out/clocked
step fast ./fast 2000
opcontrol --stop && echo 3,3 >$MODEL/slowness && opcontrol --start
step slow ./slow 6000
opcontrol --shutdown
run slow-user --event=CPU_CYCLES:1000000:0:0:1 ./split 3000
GUEST
	boot arm64-bare --out "$OUT/two" --test-build unsound --cpus 2 --shift 4 --workload split <<'GUEST'
set -e
load_profiler slowness=1,4
cp split fast && cp split slow
in_turn() { taskset 1 ./fast 2000 && taskset 2 ./slow 8000; }
record cores --event=CPU_CYCLES:1000000 in_turn
GUEST
	boot arm64-bare --out "$OUT/wall" --test-build wall-drop --cpus 2 --shift 4 --workload split <<'GUEST'
set -e
operf --top=0 -d /out/seen -e cycles:1000000 --wall taskset 1 ./split 2000
operf --top=0 -d /out/unseen -e cycles:1000000 --wall taskset 1 sh -c 'sleep 2 & exec taskset 2 ./split 2000'
GUEST
}

@test "the kernel's figure is the time that the programs ran, and the samples come to it" {
	for way in system children running; do
		# Starting and ending add a little, and the daemon takes a little.
		assert_between "$(audit_ms "sound-$way" cpu charged)" 11800 12600
		# A counter stands still for the 2% that the handler takes.
		assert_samples "$(audit_ms "sound-$way" cpu sampled)" 11500..12600 1
	done
}

@test "no healthy recording draws the audit's warning" {
	for name in sound-{system,children,running} sleeper image clocked slow-user "$OUT/two/cores"; do
		assert_audited "$name"
	done
}

@test "a tenth of the samples, dropped and not counted, is told of" {
	for way in system children running; do
		# The noise in 12,000 samples is 0.26%, and the handler's time is known to 1%.
		assert_between "$(unaccounted "dropping-$way")" 7 12
		assert_between "$(audit_ms "dropping-$way" cpu unaccounted)" 850 1450
	done
}

@test "so are one CPU's wall samples" {
	assert_equal "$(unaccounted "$OUT/wall/seen")" ''
	assert_between "$(audit_ms "$OUT/wall/seen" wall charged)" 1900 2400
	# One of two threads, but for their starts.
	assert_between "$(unaccounted "$OUT/wall/unseen")" 42 56
	assert_contains "$(warnings "$OUT/wall/unseen" --verbose)" "of the threads' lifetimes cannot be accounted for"
}

@test "a task's seconds are right on a slower core, and after the clock is lowered" {
	# The speed is measured to 2%, and the handler takes as much.
	assert_samples "$(seconds_as_samples clocked fast 1)" 1920..2060 1
	assert_samples "$(seconds_as_samples clocked slow 3)" 1920..2060 1
	assert_samples "$(seconds_as_samples slow-user split 3)" 950..1030 1
	assert_samples "$(seconds_as_samples "$OUT/two/cores" fast 1)" 1920..2060 1
	assert_samples "$(seconds_as_samples "$OUT/two/cores" slow 4)" 1920..2060 1
}

@test "the time that a sample stands for follows the selection" {
	assert_near "$(exported clocked period_ns process:fast)" 1000000 20000
	assert_near "$(exported clocked period_ns process:slow)" 3000000 60000
}

@test "a stall in the measuring of speed changes no seconds" {
	for reading in 0 2 3 4; do
		assert_samples "$(audit_ms "stalled-$reading" cpu sampled)" 1920..2060 2
	done
}
