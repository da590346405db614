#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What threads waited for, on a kernel with no perf or tracepoints.

load ../lib/common
load ../lib/programs
load ../lib/waits
load ../lib/blocked
load ../lib/page

build_with_musl() {
	local tree lib
	tree=$(debian_files arm64 musl-dev musl)
	lib=$tree/usr/lib/aarch64-linux-musl
	mkdir -p "${1%/*}"
	"$ARM64-gcc" -O2 -g -D_GNU_SOURCE -static -nostdinc -isystem "$tree/usr/include/aarch64-linux-musl" -nostdlib \
		-o "$1" "$lib"/{crt1,crti}.o "$TOP/tests/workloads/blocked.c" -L"$lib" -lc -lgcc -lc "$lib/crtn.o"
}

setup_file() {
	build_with_musl "$BATS_FILE_TMPDIR/musl/blocked"
	boot arm64-bare --shift 3 --cpus 2 --tools --workload blocked --add "$BATS_FILE_TMPDIR/musl" <<-'GUEST'
		set -e
		cd /tmp
		step objects operf -d /out/objects -F 10 --wall=100 --timeline /work/blocked objects 2400
		step musl operf -d /out/musl -F 10 --wall=100 --top=0 /work/musl/blocked objects 800
		step spinning operf -d /out/spinning -F 10 --wall=100 --top=0 taskset 1 /work/blocked spinning 400
		step preempted operf -d /out/preempted -F 10 --wall=100 --top=0 taskset 2 /work/blocked spinning 400
		step reuse operf -d /out/reuse -F 10 --wall=500 --unwind=fp --top=0 taskset 1 /work/blocked reuse 1200
		step exit operf -d /out/exit -F 10 --wall=250 --top=0 taskset 1 /work/blocked exit 24
		step faults operf -e page-faults true
	GUEST
	VMLINUX=--vmlinux=$("$TOP/tests/rig/board" arm64-bare --print kernel)/build/vmlinux
	export VMLINUX
}

@test "a file, a pipe, a child, a thread, a condition and a sleep are each named" {
	assert_objects objects
}

@test "a lock has its symbol, the line that waited, and its holder's function" {
	assert_holder objects 'asleep in sleep_until, at clock.h:*, from doze, from hold_in_turns*: sleep'
	assert_kept_locks objects
}

# It dozes for 60 ms of every 80, with three locks that are each waited for.
@test "a holder is charged for the time that it kept another waiting, and never when it has let go" {
	local held
	held=$(report objects --format=folded event:WALL_HOLDERS 2>/dev/null | awk '/;doze;/ { n += $NF } END { print n + 0 }')
	assert_samples "$held" $((3 * 177))..$((3 * 180)) 90
	assert_equal "$(holders objects thread:locker | grep asleep | grep -vc 'from doze')" 0
	assert_lacks "$(report objects -l 2>/dev/null)" HOLDERS
}

@test "a holder that computes is found, on another CPU or on the sampler's own" {
	assert_holder spinning 'running in *grind, from hold_in_turns*'
	assert_holder preempted 'running in *grind, from hold_in_turns*'
}

@test "on musl, locks are named, and so is a holder wherever the mutex records one" {
	assert_kept_locks musl
	assert_awaits musl locker 'lock busy_lock'
	assert_equal "$(holders musl thread:locker)" ''
}

@test "a descriptor that is closed and reused under a sleeper never lends it a name" {
	assert_no_decoy reuse
}

@test "operf's summary, a window, an archive and the page all have the objects" {
	load_step objects
	assert_contains "$stderr" ': lock busy_lock'
	assert_contains "$stderr" 's held by blocked, asleep in '
	assert_contains "$(waits objects time:0- thread:locker)" 's held by blocked, asleep in '
	loudly oparchive --session-dir="$OUT/objects" --root="$OUT/root" --no-sources -o "$BATS_TEST_TMPDIR/archive" >/dev/null
	assert_equal "$(opreport --waits state:all "archive:$BATS_TEST_TMPDIR/archive" 2>/dev/null | tr -s ' ')" "$(waits objects)"
	browse_page report spinning thread:locker <<-'SCRIPT'
		print [texts("#awaited .object td")[1], inSight(one("#awaited a")), texts("#awaited a")[1].startsWith("held by blocked, running")]
		click one("#awaited a")
		print texts("#source .hottest .code")[0].trim()
	SCRIPT
	assert_equal "$output" '["lock busy_lock", true, true]
pthread_mutex_lock(&busy_lock); /* contended */'
}

# The truth takes in a fork's and a wait's ends too, which are under 2 ms in all.
@test "the time of a thread's exit is counted" {
	local periods=$(($(<"$OUT/exit.out") / 4))
	assert_between "$periods" 20 1000
	assert_samples "$(wall_samples exit ';do_exit' thread:leaver state:running "$VMLINUX")" $((periods - 2))..$((periods + 1)) 4
}

@test "page faults are refused with the reason, and --waits needs wall time" {
	load_step faults
	assert_equal "$status" 125
	assert_contains "$stderr" 'page-faults, and this kernel lacks CONFIG_PERF_EVENTS'
	run -1 report "$TOP/tests/formats/session-2" --waits
	assert_contains "$output" 'record with --wall'
}
