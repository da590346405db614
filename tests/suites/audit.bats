#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A profile checks itself against the kernel's figures, and each part of one has its own losses
# and date. tests/long/audit-models.bats does the same with faults built into the module.

load ../lib/common
load ../lib/audit
load ../lib/programs

setup_file() {
	boot arm64-bare --shift 4 --workload split <<'GUEST'
set -e
CYCLES=--event=CPU_CYCLES:1000000 FS=/dev/oprofile
opcontrol --init
run() { name=$1 && shift && step "$name" operf --top=0 -d "/out/$name" "$@"; }
start() { name=$1 && shift && opcontrol --transient --start "--session-dir=/out/$name" "$@" >/dev/null; }
both_modes() { run "$1" "--event=CPU_CYCLES:1000000:0:$2" sh -c './split 300; dd if=/dev/zero of=/dev/null bs=1M count=30'; }

run children $CYCLES sh -c './split 300; ./split 300 & ./split 700; wait'
cat $FS/buffer >/out/capture &
until [ "$(cat $FS/reader_pid)" != 0 ]; do usleep 1000; done
echo 1 >$FS/enable && ./split 16000 && echo 0 >$FS/enable
echo 1 >$FS/dump && cat $FS/dump_wait && kill $! && { wait || :; }

./split 100000 &
sleep 1
run running $CYCLES -p $! sleep 1
kill $!
both_modes user 0:1
both_modes kernel 1:0
run timer --source=timer ./split 300
run wall $CYCLES --wall --timeline sh -c 'sleep 1 & ./split 500; wait'
run brief $CYCLES true
run silent $CYCLES,INST_RETIRED:2000000000:0:0:1 --jitter=off ./split 50
record idle $CYCLES sleep 1
record throttled --event=CPU_CYCLES:20000 ./split 300

# The ring overflows while the daemon is stopped, which is between the marks.
with_a_stall() {
	./split 500 && opcontrol --dump && echo stall >$FS/mark
	kill -s STOP "$(cat $FS/reader_pid)" && ./split 1000 && kill -s CONT "$(cat $FS/reader_pid)"
	opcontrol --dump && sleep 1 && opcontrol --dump && echo calm >$FS/mark && ./split 500
}
record stalled "$CYCLES --timeline --cpu-buffer-size=512" with_a_stall
late() { with_a_stall && opcontrol --snapshot=lossy && ./split 5000 && opcontrol --snapshot=clean; }
record flight "$CYCLES --timeline=4 --cpu-buffer-size=512" late

start dated $CYCLES && ./split 100 && opcontrol --save=first
date -s "@$(($(date +%s) + 86400))" && ./split 100 && opcontrol --save=second
opcontrol --shutdown
GUEST
	boot arm64-bare --out "$OUT/two" --cpus 2 --shift 4 --workload split \
		<<<"record busy '--event=CPU_CYCLES:1000000 --separate=cpu' sh -c './split 500 & ./split 500; wait'"
}

# replay NAME [EDIT N]
replay() {
	"$TOP/tests/lib/edit-capture" "${2:-slow}" "${3:-1}" <"$OUT/capture" |
		oprofiled --replay - --session-dir="$BATS_TEST_TMPDIR/$1"
}

@test "the kernel's figure is the time that a command and its children, or a running process, had" {
	# The shells and the start of each program add up to 100 ms at this speed.
	assert_between "$(audit_ms children cpu charged)" 1000 1150
	# It spins for the second, and for as long as operf takes to start and end that. The samples
	# time it to five deviations of 10 ms, the handler's 20 ms, and two ticks.
	assert_between "$(audit_ms running cpu sampled)" 950 2000
	assert_near "$(audit_ms running cpu charged)" "$(audit_ms running cpu sampled)" 80
	# A shell and a sleep for a second each, and half a second of work.
	assert_between "$(audit_ms wall wall charged)" 2400 2900
	assert_between "$(audit_ms idle cpu charged)" 1 200
}

@test "no healthy recording draws the audit's warning" {
	for name in children running user kernel timer wall brief idle throttled stalled flight; do
		assert_audited $name
	done
	assert_audited "$OUT/two/busy" cpu:1
	assert_audited flight session:clean
	assert_audited wall time:0-
	assert_audited stalled from:calm
	assert_audited stalled around:stall within:0.01
	assert_audited stalled time:0- process:split
}

@test "a tenth of the samples, dropped and not counted, is told of" {
	replay whole
	assert_audited "$BATS_TEST_TMPDIR/whole"
	replay dropped drop 10
	# Chance moves 16,000 samples by 0.23%, and the handler's 2% is an estimate.
	assert_between "$(unaccounted "$BATS_TEST_TMPDIR/dropped")" 7.5 11.5
	assert_between "$(audit_ms "$BATS_TEST_TMPDIR/dropped" cpu unaccounted)" 1200 1850
}

@test "seconds follow the speed that was measured" {
	replay slow slow 3
	assert_near "$(exported "$BATS_TEST_TMPDIR/slow" period_ns)" 3000000 60000
	# The speed is measured to 2%, and the counter stands still in the handler.
	assert_samples "$(seconds_as_samples "$BATS_TEST_TMPDIR/slow" split 3)" 15400..16320 1
}

@test "a window, and a snapshot, state the losses of their own time" {
	lost=$(driver stalled sample_lost_overflow)
	assert_between "$lost" 300 1200
	assert_equal "$(exported stalled lost time:0-)" "$lost"
	assert_equal "$(exported stalled lost from:calm)" 0
	assert_lacks "$(warnings stalled from:calm)" lost
	assert_equal "$(exported flight lost session:lossy)" "$(driver flight sample_lost_overflow)"
	assert_contains "$(warnings flight session:lossy)" 'were lost because a buffer was full'
	assert_equal "$(exported flight lost session:clean)" 0
}

@test "a window is not held to run time from before it that the driver reported late" {
	# late NAME SECONDS: ten seconds of samples. Most of the first three is charged late, and the rest as SECONDS.
	late() {
		make_session "$OUT/$1" <<-SCRIPT
			event CPU_CYCLES 1000000 0 1000000
			cycles
			time 1000000000
			anon 7
			program
			thread 7 busy busy
			at 1000 10000
			charged 1000000000 2000000000 100000000
			charged 2000000000 3000000000 0
			charged 3000000000 4000000000 2900000000
			charged 4000000000 11000000000 ${2}000000000
		SCRIPT
	}
	late all-there 7
	for from in 1 1.9 2 2.5 3 3.5; do assert_audited all-there time:$from-; done
	late half-there 14
	assert_near "$(unaccounted half-there time:2.5-)" 49.7 0.1
}

@test "a window, a snapshot and a saved session each have their own date" {
	# apart SESSION FIRST SECOND: in seconds, of which each date drops a part.
	apart() { echo $(($(exported "$1" started "$3") - $(exported "$1" started "$2"))); }
	assert_between "$(apart stalled time:0- from:calm)" 1 5
	assert_between "$(apart flight session:current session:clean)" 2 7
	assert_between "$(apart dated session:first session:second)" 86397 86403
}

@test "an event that never occurs is shown to have been counted" {
	assert_contains "$(warnings silent)" 'INST_RETIRED was counted, and has 0 samples'
	assert_lacks "$(warnings children)" 'was counted'
}
