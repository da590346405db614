#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# When it ran: windows, marks, the flight recorder, and traces.

load ../lib/common

setup_file() {
	boot arm64-bare --shift 3 --tools --workload moments --workload split <<'GUEST'
set -e
SAMPLING=--event=CPU_CYCLES:200000 FS=/dev/oprofile
# Neither chance nor the daemon may shorten a bar of the chart: even periods, and a ring that holds them all.
step intruder operf -d /out/intruder $SAMPLING --timeline --jitter=off --cpu-buffer-size=32768 \
	--buffer-size=65536 --buffer-watershed=1 ./moments intruder
in_parts() { ./split 300 && opcontrol --dump && ./split 300; }
record parts "$SAMPLING --timeline --callgraph=8" in_parts
record capped "--event=CPU_CYCLES:40000 --cpu-limit=50 --timeline --timeline-limit=64" sleep 2
afresh() { sleep 2 && opcontrol --save=full && ./split 100; }
record renewed "--event=CPU_CYCLES:40000 --cpu-limit=50 --timeline --timeline-limit=64" afresh
cp split other
operf --top=0 -d /out/appended $SAMPLING --timeline ./split 30
operf --top=0 -d /out/appended $SAMPLING -a ./other 30
mount -t tmpfs -o size=256k tmpfs /mnt
opcontrol --transient --start $SAMPLING --timeline=1 --session-dir=/mnt && ./split 30
cat /dev/zero >/mnt/filler || :
step no_room opcontrol --snapshot=one
rm /mnt/filler
step retry opcontrol --snapshot=one
opcontrol --shutdown
record untimed "$SAMPLING" step no_timeline sh -c "echo x >$FS/mark && ! echo x >$FS/snapshot"

fly() {
	./moments control
	step by_hand opcontrol --snapshot=by-hand
	step again opcontrol --snapshot=by-hand
	step closed as_user "echo x >$FS/mark || echo x >$FS/snapshot"
	chmod 222 $FS/mark $FS/snapshot
	sleep 1
	step bad_names as_user "for name in ../x .x a/b 'a b' -r; do echo \$name >$FS/snapshot && echo \$name; done; :"
	step long_mark as_user "seq 200 | tr -d '\n' >$FS/mark"
	step rate as_user "printf '\033[2J' >$FS/mark && echo late >$FS/snapshot && ! echo soon >$FS/snapshot"
	sleep 1 && echo current >$FS/snapshot
}
record flight "--event=CPU_CYCLES:500000 --timeline=1" fly
record at_once "--event=CPU_CYCLES:500000 --timeline=1" sh -c "echo first >$FS/snapshot"
GUEST
	boot arm64-bare --out "$OUT/four" --cpus 4 --shift 3 --workload moments \
		<<<"record marks '--event=CPU_CYCLES:400000 --timeline' ./moments marks"
}

@test "a 15 ms intruder in a 2 s run is at least 95% of the window that the program timed" {
	run -0 symbols intruder "time:$(<"$OUT/intruder.out")"
	assert_samples "$(total_samples <<<"$output")" 72..75 1
	assert_between "$(percent_of intruder <<<"$output")" 95 100
	assert_equal "$(samples_of steady <<<"$output")" 0
}

# Functions of one name are numbered as they are met, so the numbers are left out.
stacks_by_name() {
	report "$@" --format=folded 2>/dev/null | sed -E 's/ #[0-9]+([; ])/\1/g' |
		awk '{ n = $NF; $NF = ""; sum[$0] += n } END { for (stack in sum) print stack sum[stack] }' | sort
}

@test "the whole timeline has every sample of the totals, across dumps" {
	assert_contains "$(stacks_by_name parts)" ';sixty '
	assert_equal "$(stacks_by_name parts time:0-)" "$(stacks_by_name parts)"
}

@test "the chart names each slice's top function, within 80 columns" {
	run -0 --separate-stderr report intruder --timeline=200
	assert_between "$(grep -c '#.* intruder$' <<<"$output")" 1 2
	# Two stretches, 1,985 ms in all. Each of their four ends may add a row or lose one.
	rows=$(awk '/^Each row is/ { print int(1985 / $4) }' <<<"$output")
	assert_between "$(grep -c '####.* steady$' <<<"$output")" $((rows - 4)) $((rows + 4))
	assert_between "$(sed '1,/top function/d' <<<"$output" | wc -L)" 1 80
}

@test "marks fall between the right samples on four CPUs" {
	OUT=$OUT/four
	assert_equal "$(report marks --marks --no-header 2>/dev/null | cut -c 15- | xargs)" \
		'#1 begin 0 #2 end 0 #3 begin 1 #4 end 1 #5 begin 2 #6 end 2 #7 begin 3 #8 end 3'
	between=0
	for cpu in 0 1 2 3; do
		run -0 symbols marks "from:begin $cpu" 'to:end*' "cpu:$cpu"
		assert_lacks "$output" before_mark
		assert_lacks "$output" after_mark
		assert_between "$(samples_of between_marks <<<"$output")" 50 300
		between=$((between + $(samples_of between_marks <<<"$output")))
	done
	assert_equal "$between" "$(symbols marks | samples_of between_marks)"
}

@test "a control loop that is late gets a snapshot, in which the cause is on top" {
	run -0 symbols flight session:late around:late --no-idle
	assert_equal "$(awk 'NR == 1 { print $NF }' <<<"$output")" compact_log
	assert_samples "$(samples_of compact_log <<<"$output")" 46..50 2
	assert_samples "$(symbols flight session:late | total_samples)" 2000..2020 1
	[[ ! -e $OUT/flight/samples/current/timeline ]]
	assert_accounted flight
}

@test "a snapshot replaces no session, and its name leads nowhere else" {
	assert_equal "$(cd "$OUT/flight/samples" && LC_ALL=C && echo */)" 'by-hand/ current.2/ current/ late.2/ late/'
	load_step by_hand
	assert_equal "$status" 0
	load_step again
	assert_contains "$stderr" 'already exists'
	load_step bad_names
	assert_equal "$output" ''
}

@test "the files are root's until opened up, bounded, and their text stays text" {
	for refused in closed long_mark; do
		load_step $refused
		assert_between "$status" 1 2
	done
	load_step rate
	assert_equal "$status" 0
	assert_contains "$(report flight session:late.2 --marks 2>/dev/null)" '\x1b[2J'
	load_step no_timeline
	assert_equal "$status" 0
}

@test "at its cap the timeline stops and says so, and the totals go on" {
	assert_between "$(stat -c %s "$OUT/capped/samples/current/timeline")" 60000 65536
	assert_contains "$(warnings capped)" 'reached --timeline-limit'
	assert_accounted capped
}

@test "a session that begins after the timeline has filled gets a whole one" {
	assert_contains "$(warnings renewed session:full)" 'reached --timeline-limit'
	assert_lacks "$(warnings renewed --verbose)" 'timeline'
	assert_equal "$(symbols renewed time:0- | total_samples)" "$(symbols renewed | total_samples)"
}

@test "an earlier run's timeline is neither shown as a later one's, nor deleted" {
	run -1 report appended time:0-
	assert_contains "$output" 'has no timeline'
	run -0 report appended session:previous-timeline time:0- --by=process
	assert_contains "$output" './split 30'
	assert_lacks "$output" ' other'
}

@test "a recording can take a snapshot at once, whenever the one before took its last" {
	load_step at_once
	assert_equal "$status$stderr" 0
}

@test "a snapshot that fails for want of room can be taken again" {
	load_step no_room
	assert_contains "$status $stderr" '1 Unable to complete dump of oprofile data: the disk is full'
	load_step retry
	assert_equal "$status$stderr" 0
}

@test "a window that cannot be had is refused with the reason" {
	# shellcheck disable=SC2089
	for case in 'untimed time:1-2|record with --timeline' 'intruder time:900-901|It runs from' \
		'intruder time:2-1|FROM-TO' 'intruder around:none|no mark "none"' 'intruder within:1|goes with around'; do
		# shellcheck disable=SC2086,SC2090
		run -1 report ${case%|*}
		assert_contains "$output" "${case#*|}"
	done
}

@test "damage to a timeline costs its segment alone, and is reported" {
	local timeline=samples/current/timeline stacks entries rest
	cp -r "$OUT/parts" "$BATS_TEST_TMPDIR/" && cp -r "$OUT/parts" "$BATS_TEST_TMPDIR/rest"
	read -r stacks entries < <(od -An -tu4 -j12 -N8 "$OUT/parts/$timeline")
	tail -c +$((32 + stacks + entries + 1)) "$OUT/parts/$timeline" >"$BATS_TEST_TMPDIR/rest/$timeline"
	printf damage | dd of="$BATS_TEST_TMPDIR/parts/$timeline" bs=1 seek=$((stacks / 2)) conv=notrunc status=none
	rest=$(stacks_by_name "$BATS_TEST_TMPDIR/rest" time:0-)
	assert_contains "$rest" ';sixty '
	assert_equal "$(stacks_by_name "$BATS_TEST_TMPDIR/parts" time:0-)" "$rest"
	assert_between "$(symbols "$BATS_TEST_TMPDIR/parts" time:0- | total_samples)" 1 \
		$(($(symbols parts | total_samples) - 1))
	assert_contains "$(warnings "$BATS_TEST_TMPDIR/parts" time:0-)" 'of its timeline are unreadable'
}

@test "an archive keeps the timeline" {
	oparchive --file="$BATS_TEST_TMPDIR/one" --session-dir="$OUT/intruder" --root="$OUT/root"
	assert_equal "$(opreport --timeline --session-dir="$BATS_TEST_TMPDIR/one" 2>/dev/null)" \
		"$(report intruder --timeline 2>/dev/null)"
}

@test "a trace has nested spans of the right length, under the thread's name" {
	run -0 python3 -c '
import json, sys
open_spans, length, names = {}, 0, set()
for event in json.load(sys.stdin)["traceEvents"]:
    spans = open_spans.setdefault(event["tid"], [])
    if event["ph"] == "B":
        spans.append(event)
    elif event["ph"] == "E":
        begin = spans.pop()
        assert begin["name"] == event["name"] and begin["ts"] < event["ts"]
        length += (event["ts"] - begin["ts"]) * (event["name"] == "intruder")
    elif event["name"] == "thread_name":
        names.add(event["args"]["name"])
assert not any(open_spans.values()) and "moments" in names
print(length)' < <(report intruder --format=trace 2>/dev/null)
	# In microseconds. The longest period is 300: a span may begin or end early by one, and the
	# 5% of samples that may be in other code are three more. 3 are for rounding.
	window=$(awk -F- '{ printf "%.0f", ($2 - $1) * 1e6 }' "$OUT/intruder.out")
	assert_between "$output" $((window - 4 * 300)) $((window + 300 + 3))
}
