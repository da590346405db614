#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# ocount beside perf stat, and through the mishaps of a real board.

load ../lib/common

setup_file() {
	boot arm64 --package linux-perf --package sqlite3 --add "$TOP/tests/demo/orders" \
		--workload known-count --test-module mishap <<'GUEST'
set -e
./orders 1 >/dev/null
step listed ophelp
perf stat -x , -e cycles,instructions,cycles:u,instructions:u -o /out/perf ./orders 1 >/dev/null
ocount -b -f /out/by_perf ./orders 1 >/dev/null
./known-count 1000000 &
ocount -b -f /out/beside ./orders 1 >/dev/null
kill $!
echo 2 >/proc/sys/kernel/perf_event_paranoid
step user_refused as_user 'ocount true'
step user_allowed as_user 'ocount -b -e cycles:u ./known-count 10'

opcontrol --init
ocount -b --source=pmu -e cycles:u,instructions:u -f /out/by_driver ./orders 1 >/dev/null
insmod mishap.ko
for mishap in deep_idle wipe; do
	step $mishap ocount -b -s --source=pmu sh -c \
		"./known-count 250; echo $mishap >/sys/module/mishap/parameters/cause; ./known-count 750"
done
opcontrol --transient --start
step during_profile ocount -b ./known-count 10
opcontrol --deinit
GUEST
}

# column N EVENT <BRIEF
column() { awk -F , -v n="$1" -v event="$2" '$1 == event { print $n }'; }

# agrees FILE PERCENT [MODE]
agrees() {
	local pair theirs
	for pair in cycles=CPU_CYCLES instructions=INST_RETIRED; do
		theirs=$(grep ",${pair%=*}${3:-}," "$OUT/perf" | cut -d , -f 1)
		assert_near "$(column 2 "${pair#*=}${3:-}" <"$OUT/$1")" "$theirs" "$theirs * $2 / 100"
	done
}

@test "sqlite3's counts agree with perf stat, by either source and beside a busy task" {
	agrees by_perf 0.5
	agrees beside 1
	# The driver counts the whole CPU, so its kernel mode holds work that is not the command's.
	agrees by_driver 0.5 :u
}

@test "with no driver, ophelp leaves out what the kernel says the core lacks" {
	load_step listed
	assert_contains "$output" INST_RETIRED:
	assert_lacks "$output" L1D_CACHE:
	assert_equal "$stderr" ''
}

@test "an ordinary user is told what is allowed, and it works" {
	load_step user_refused
	assert_contains "$stderr" 'CPU_CYCLES:u works'
	load_step user_allowed
	assert_between "$(column 2 CPU_CYCLES:u <<<"$output")" 10e6 10.5e6
}

@test "deep idle loses no counts, and the time lost to wiped registers is owned up to" {
	load_step deep_idle
	assert_between "$(column 2 INST_RETIRED <<<"$output")" 1000e6 1020e6
	assert_equal "$(column 3 INST_RETIRED <<<"$output")" 100.00
	load_step wipe
	assert_between "$(column 2 INST_RETIRED <<<"$output")" 1000e6 1020e6
	assert_between "$(column 3 INST_RETIRED <<<"$output")" 89 91
}

@test "while a profile holds the counters, ocount says that it counted nothing" {
	load_step during_profile
	assert_contains "$output" CPU_CYCLES,0,0.00
	assert_contains "$stderr" 'was not counted'
}
