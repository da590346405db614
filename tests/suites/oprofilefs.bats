#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The files of /dev/oprofile: names, modes, errors, and who may use them.

load ../lib/common

setup_file() {
	boot arm64-nmi --workload split <<'GUEST'
put() { echo "$2" >"$1"; }
step bad_parameter insmod "$OPROFILE_KO" source=magic
load_profiler
cd /dev/oprofile
step modes stat -c '%n %a' . enable dump buffer buffer_size cpu_type pointer_size 0 0/count \
	stats/event_lost_overflow stats/cpu0/sample_received
step magic stat -f -c %t .
step defaults cat enable buffer_size buffer_watershed cpu_buffer_size backtrace_depth pointer_size 6/enabled
step cpu_type cat cpu_type

put 0/count 0x100 && step hex cat 0/count
put 0/count 010 && step octal cat 0/count
n=0
for value in text -1 12x 1.5 4294967296 2147483648 ' ' 00000000000000000000000000000000000000000000000009; do
	step "bad_$((n += 1))" put 0/count "$value"
done
step bad_9 put backtrace_depth 257
step bad_10 put source magic
step bad_11 put enable yes
step bad_12 put enable 1
step bad_13 put cpu_type x
step bad_14 sh -c 'echo 5 | dd of=0/count bs=2 seek=1 conv=notrunc'
step bad_15 cat dump
step unchanged cat 0/count backtrace_depth source enable

put buffer_watershed 131072
step watershed cat buffer
put buffer_watershed 1000
put 0/count 0 && put 0/enabled 1
step no_count cat buffer
step no_count_reason cat diagnosis
put 0/count 100000 && put 0/event 3
step absent_event cat buffer
step absent_event_reason cat diagnosis
put 0/event 0x11

exec 3<buffer
step second_open cat buffer
put enable 1 && put enable 1
step busy put 0/count 5
/work/split 100 >/dev/null
put enable 0 && put enable 0
step paused put 0/count 5
step first_run cat stats/sample_received
put enable 1 && /work/split 100 >/dev/null && put enable 0
step second_run cat stats/sample_received
step small_reads dd bs=7 count=1000 of=/out/small <&3
put enable 1
exec 3<&-
step closed cat enable

step user_buffer as_user 'cat buffer'
step user_enable as_user 'echo 1 >enable'
step user_setting as_user 'echo 1 >0/count'
step user_dump as_user 'echo 1 >dump'
step in_use rmmod oprofile

cd / && umount /dev/oprofile && mount -t oprofilefs nodev /dev/oprofile
step remounted cat /dev/oprofile/buffer_watershed
unload_profiler && load_profiler timer=1
step timer sh -c 'cd /dev/oprofile; cat cpu_type interrupt; ls -d [0-9]'
unload_profiler
GUEST
}

# refused STEP TEXT
refused() {
	load_step "$1"
	((status != 0)) || fail "$1 succeeded"
	assert_contains "$stderr" "$2"
}

@test "the classic files have the classic modes, defaults and magic" {
	load_step modes
	assert_equal "$(xargs <<<"$output")" ". 755 enable 644 dump 666 buffer 644 buffer_size 644 cpu_type 644 \
pointer_size 644 0 755 0/count 644 stats/event_lost_overflow 444 stats/cpu0/sample_received 444"
	assert_equal "$(<"$OUT/magic.out")" 6f70726f
	assert_equal "$(xargs <"$OUT/defaults.out")" '0 131072 32768 8192 0 8 0'
	printf arm/armv8-ca53 | cmp - "$OUT/cpu_type.out"
}

@test "numbers may be hexadecimal or octal" {
	assert_equal "$(cat "$OUT"/{hex,octal}.out | xargs)" '256 8'
}

@test "a bad value is refused with EINVAL, and changes nothing" {
	for n in {1..15}; do refused "bad_$n" 'Invalid argument'; done
	assert_equal "$(xargs <"$OUT/unchanged.out")" '8 0 auto 0'
	refused bad_parameter 'nvalid'
}

@test "settings that cannot work fail the open, and diagnosis says why" {
	refused watershed 'Invalid argument'
	refused no_count 'Invalid argument'
	assert_contains "$(<"$OUT/no_count_reason.out")" 'error: counter 0 is enabled with a count of 0'
	refused absent_event 'Invalid argument'
	assert_contains "$(<"$OUT/absent_event_reason.out")" 'does not implement event 0x3'
}

@test "there is one reader, no setting changes while sampling, and closing stops it" {
	refused second_open busy
	refused busy busy
	assert_equal "$(<"$OUT/paused.status")" 0
	assert_equal "$(<"$OUT/closed.out")" 0
	refused in_use "can't unload"
}

@test "counts run on across a pause, at the count that the open took up" {
	assert_samples "$(<"$OUT/first_run.out")" 980..1130 1
	assert_samples "$(<"$OUT/second_run.out")" 1960..2260 2
}

@test "reads of any size give the same stream" {
	run -0 oprofiled --replay "$OUT/small" --session-dir="$OUT/from-small"
	assert_lacks "$output" damaged
	assert_between "$(sed -n 's/^Added \([0-9]*\) .*/\1/p' <<<"$output")" 1 200
}

@test "other users may ask for a dump, and nothing else" {
	refused user_buffer 'not permitted'
	refused user_enable denied
	refused user_setting denied
	assert_equal "$(<"$OUT/user_dump.status")" 0
}

@test "buffer sizes revert on a fresh mount, and timer=1 offers no counters" {
	assert_equal "$(<"$OUT/remounted.out")" 32768
	assert_equal "$(<"$OUT/timer.out")" timertimer
}
