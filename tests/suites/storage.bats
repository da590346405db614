#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The daemon against kill -9, a full disk and other users.

load ../lib/common

setup_file() {
	boot arm64-bare --shift 2 --tools --workload split --workload churn <<'GUEST'
SESSION=/var/lib/oprofile
start() { opcontrol --transient --start --event=CPU_CYCLES:400000 "$@" >/dev/null; }
keep() { cp -a "${2:-$SESSION}" "/out/$1"; }
daemon() { cat /dev/oprofile/reader_pid; }

start && ./split 400 && opcontrol --dump && ./split 400
kill -s KILL "$(daemon)" && sleep 1
keep killed
step restart start
./split 400 && opcontrol --shutdown
keep restarted
step modes stat -c '%n %a' $SESSION/samples/current/profile
step user_read as_user "cat $SESSION/samples/current/profile"

opcontrol --reset
start --save-interval=2 && ./split 400 && sleep 4
kill -s KILL "$(daemon)" && sleep 1
keep by_itself

opcontrol --reset
start && ./split 400
kill "$(daemon)" && sleep 1
keep terminated

# Each run is a fixed amount of work, and every stack of the first is unwound, whoever runs when.
without_unwinder() { ./split 0 100 && opcontrol --dump && killall -KILL opunwind && ./split 0 100; }
record orphaned '--event=CPU_CYCLES:400000 --callgraph=8 --unwind=tables' without_unwinder

# with_map COMMAND...: runs anonymous code, whose map is made by COMMAND... MAP.
with_map() {
	./churn 1 &
	usleep 200000
	echo "$(grep -m 1 libc "/proc/$!/maps" | sed 's/........-.*//')00000000 ffffffff generated" >/root/map
	"$@" "/tmp/perf-$!.map"
	wait
}
given_away() { cp /root/map "$1" && chown 1000 "$1"; }
record map_plain --event=CPU_CYCLES:400000 with_map cp /root/map
record map_link --event=CPU_CYCLES:400000 with_map ln -s /root/map
record map_second_name --event=CPU_CYCLES:400000 with_map ln /root/map
record map_fifo --event=CPU_CYCLES:400000 with_map mkfifo
record map_foreign --event=CPU_CYCLES:400000 with_map given_away

mount -t tmpfs -o size=256k tmpfs /mnt
start --session-dir=/mnt/full && ./split 400 && opcontrol --dump
cat /dev/zero >/mnt/filler 2>/dev/null
./split 400
step full opcontrol --dump
keep while_full /mnt/full
rm /mnt/filler
step emptied opcontrol --shutdown
keep emptied /mnt/full

mkdir /root/private && echo secret >/root/private/file
as_user 'cd /tmp && ln -s /root/private top && mkdir -p inner log/samples files/samples/current &&
	ln -s /root/private inner/samples && ln -s /root/private/file log/samples/oprofiled.log &&
	cd files && for name in lock complete_dump samples/current/profile.new; do ln -s /root/private/file $name; done &&
	ln -s /root/private samples/current/stats'
for name in top inner log; do step "link_$name" oprofiled "--session-dir=/tmp/$name"; done
step link_files oprofiled --session-dir=/tmp/files
echo 1 >/dev/oprofile/dump && step link_dump cat /dev/oprofile/dump_wait
opcontrol --shutdown
step private grep -r '' /root/private

ln -s /mnt /tmp/ours
step own_link start --session-dir=/tmp/ours/linked
opcontrol --deinit
GUEST
}

# assert_runs SESSION NUMBER: it holds that many runs of split, of 1,000 periods each.
assert_runs() { assert_samples "$(split_of "$1" | total_samples)" "$(due_in $(($2 * 1000)))" "$2"; }

@test "kill -9 leaves the last dump, and the next start adds to it unaided" {
	assert_runs killed 1
	assert_equal "$(<"$OUT/restart.status")" 0
	assert_runs restarted 2
}

@test "the daemon saves by itself, at its interval and when it is terminated" {
	assert_runs by_itself 1
	assert_runs terminated 1
	[[ ! -e $OUT/terminated/lock ]]
}

@test "if the unwinder is killed, recording goes on and says so" {
	assert_accounted orphaned
	# The scheduler can cut each run into a stretch for each of its 100 ticks, and the samples
	# of interrupts fall in the code that they return to.
	assert_samples "$(split_of orphaned | total_samples)" 2000..2050 200
	# Reading the tables and unwinding the stacks take 15% as long as that run.
	assert_samples "$(report orphaned --by=process --no-header 2>/dev/null | samples_of opunwind)" 100..180 50
	assert_contains "$(warnings orphaned)" 'the unwinder stopped early'
}

@test "a JIT map is not read through a link, from a FIFO, or from another user" {
	assert_samples "$(symbols map_plain | samples_of generated)" 40..2500
	for kind in link second_name fifo foreign; do
		assert_equal "$(symbols "map_$kind" | samples_of generated)" 0
		assert_accounted "map_$kind"
	done
}

@test "a full disk fails the dump clearly, harms nothing, and loses nothing" {
	load_step full
	assert_equal "$status" 1
	assert_contains "$stderr" 'the disk is full'
	assert_runs while_full 1
	assert_equal "$(<"$OUT/emptied.status")" 0
	assert_runs emptied 2
}

@test "other users cannot read a session" {
	assert_contains "$(<"$OUT/modes.out")" ' 600'
	assert_contains "$(<"$OUT/user_read.err")" denied
}

@test "the daemon follows root's links, and none that another user planted" {
	for name in top inner log; do
		load_step "link_$name"
		assert_equal "$status" 1
		assert_contains "$stderr" link
	done
	assert_equal "$(cat "$OUT"/link_{files.status,dump.out} | xargs)" '0 0'
	assert_equal "$(<"$OUT/private.out")" /root/private/file:secret
	assert_equal "$(<"$OUT/own_link.status")" 0
}
