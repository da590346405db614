#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# ocount, on boards where each instruction is one cycle and one nanosecond.

load ../lib/common

setup_file() {
	cat >"$BATS_FILE_TMPDIR/shared" <<'GUEST'
step unloaded_list ophelp
step large ocount -b ./known-count 5000
step left_loaded grep -c oprofile /proc/modules
./known-count 1000000 &
busy=$!
step bystander ocount --json ./known-count 500
step process ocount -b -e instructions -p $busy sleep 0.5
kill $busy
GUEST
	cat "$BATS_FILE_TMPDIR/shared" - <<'GUEST' | boot arm64-bare --out "$OUT/bare" --workload known-count
opcontrol --init
step table ocount ./known-count 100
step modes ocount -b -e cycles:u,cycles:k ./known-count 100
step repeat ocount --json --repeat=3 -e instructions sh -c 'echo >>runs; ./known-count $((100 * $(wc -l <runs)))'
step intervals ocount -b -s -c -e cycles -i 200:3
step status ocount -f /out/file sh -c 'echo own; exit 7'
step killed ocount sh -c 'kill -9 $$'
step missing ocount ./nothing
step lacking ocount -e cache-misses true
step turns ocount -b -e 8,8,8,8,8,8,8,8,8,8,8,8,8,cycles ./known-count 200
step metrics ocount --metrics ./known-count 10
step offline ocount -C 1 true
./known-count 300 &
step until_it_ends ocount -b -e instructions -p $!
ocount -b -s -e cycles >/out/terminated &
sleep 0.3
step second ocount true
step profile_meanwhile opcontrol --transient --start
kill $! && wait $!
opcontrol --transient --start
step during_profile ocount true
opcontrol --shutdown
GUEST
	cat "$BATS_FILE_TMPDIR/shared" - <<'GUEST' | boot armv7 --out "$OUT/armv7" --workload known-count
step direct ocount -b --source=pmu ./known-count 5000
step children ocount -b -c sh -c './known-count 100; ./known-count 100'
./known-count 1000000 &
step threads ocount -b -t -e instructions -r $!,$$ sleep 0.5
echo $! >/out/busy
kill $!
step multiplexed ocount -b -e 8,8,8,8,8,8,8,8 ./known-count 500
GUEST
}

# on BOARD STEP
on() { OUT=$BATS_FILE_TMPDIR/out/$1 && load_step "$2"; }
count_of() { awk -F , -v event="$1" '$(NF - 2) == event { print $(NF - 1) }' <<<"$output"; }
json() { python3 -c 'import json, sys; j = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1" <<<"$output"; }

# is_about VALUE MILLIONS PERCENT: the excess is the program's start and the kernel's ticks.
is_about() { assert_between "$1" "${2}000000" "$(awk "BEGIN { print $2 * 10000 * (100 + $3) }")"; }

@test "a count above 2^32 is right to 0.5%, by the driver and by perf" {
	for run in 'bare large' 'armv7 large' 'armv7 direct'; do
		# shellcheck disable=SC2086
		on $run
		assert_equal "$(cut -d , -f 1,3 <<<"$output" | xargs)" 'CPU_CYCLES,100.00 INST_RETIRED,100.00'
		is_about "$(count_of CPU_CYCLES)" 5000 0.5
		is_about "$(count_of INST_RETIRED)" 5000 0.5
	done
}

@test "a driver that ocount loaded is unloaded, and ophelp answers without it" {
	on bare left_loaded
	assert_equal "$output" 0
	on bare unloaded_list
	assert_contains "$output" '"ARM Cortex-A53"'
	on armv7 unloaded_list
	assert_contains "$output" '"ARM Cortex-A15"'
}

@test "with perf, a busy bystander adds under 1%" {
	on armv7 bystander
	is_about "$(json 'j["counts"][1]["count"]')" 500 1
	assert_equal "$(json 'j["whole_cpus"]')$stderr" False
	assert_between "$(json 'j["seconds"]')" 0.9 1.1
}

@test "without perf, the whole CPU is counted, and the bystander's time is stated" {
	on bare bystander
	assert_equal "$(json 'j["whole_cpus"]')" True
	assert_near "$(json 'j["counts"][1]["count"] / 1e9 - j["other_seconds"]')" 0.5 0.03
	assert_near "$(json 'j["other_seconds"]')" 0.5 0.05
	assert_contains "$stderr" 'whole CPUs were counted; other work ran on them for about 0.'
}

@test "a process is counted while a command runs, or until it ends" {
	for board in bare armv7; do
		on $board process
		assert_near "$(count_of INST_RETIRED)" 500e6 25e6
	done
	on bare until_it_ends
	assert_between "$(count_of INST_RETIRED)" 280e6 310e6
}

@test "perf follows children, and tells threads and CPUs apart" {
	on armv7 children
	is_about "$(count_of INST_RETIRED)" 200 5
	assert_equal "$(cut -d , -f 1,4 <<<"$output" | xargs)" '0,100.00 0,100.00'
	on armv7 threads
	assert_near "$(grep "^$(<"$OUT/busy")," <<<"$output" | cut -d , -f 3)" 500e6 25e6
	assert_between "$(sed -n 2p <<<"$output" | cut -d , -f 3)" 0 1e6
}

@test "events that perf has to share counters among are scaled, and called estimates" {
	on armv7 multiplexed
	assert_equal "$(wc -l <<<"$output")" 8
	while IFS=, read -r _ count percent; do
		assert_near "$count" 500e6 10e6
		assert_between "$percent" 40 90
	done <<<"$output"
	assert_contains "$stderr" 'its count is an estimate'
}

@test "the table gives the time, the counts and instructions per cycle" {
	on bare table
	assert_contains "$output" 'Events were actively counted for 0.10'
	grep -E $'^\tCPU_CYCLES +10[01],[0-9]{3},[0-9]{3} +100.00$' <<<"$output"
	assert_contains "$output" '1.00 instructions per cycle'
}

@test "user and kernel mode are counted apart" {
	on bare modes
	is_about "$(count_of CPU_CYCLES:u)" 100 0.5
	assert_between "$(count_of CPU_CYCLES:k)" 1e4 2e6
}

@test "runs of 100, 200 and 300 million have a mean of 200 and a spread of 50%" {
	on bare repeat
	assert_equal "$(json 'j["runs"]')" 3
	is_about "$(json 'j["counts"][0]["count"]')" 200 3
	is_about "$(json 'j["counts"][0]["lowest"]')" 100 6
	is_about "$(json 'j["counts"][0]["highest"]')" 300 2
	assert_between "$(json 'j["counts"][0]["spread_percent"]')" 48.5 50
}

@test "each interval has its own counts" {
	on bare intervals
	assert_equal "$(cut -d , -f 1 <<<"$output" | xargs)" 'timestamp 0 timestamp 0 timestamp 0'
	for count in $(count_of CPU_CYCLES); do assert_near "$count" 200e6 3e6; done
}

@test "the command keeps its status and its output, and a signal ends a count" {
	on bare status
	assert_equal "$status $output" '7 own'
	assert_contains "$(<"$OUT/file")" INST_RETIRED
	on bare killed
	assert_equal "$status" 137
	on bare missing
	assert_equal "$status $stderr" '127 ocount: cannot run ./nothing: No such file or directory'
	grep -E '^CPU_CYCLES,[0-9]{9,},100.00$' "$OUT/terminated"
}

@test "without perf, more events than counters take equal turns, and are scaled" {
	local count percent
	on bare turns
	assert_equal "$status" 0
	assert_equal "$(grep -c ^INST_RETIRED <<<"$output")" 13
	while IFS=, read -r _ count percent; do
		# Starting the command takes some instructions too. The last round may be cut short.
		assert_between "$count" 197e6 209e6
		[[ $percent == 100.00 ]] || assert_near "$percent" 33.3 1
	done <<<"$output"
	assert_equal "$(grep -c ',100.00$' <<<"$output")" 3
	assert_contains "$stderr" 'of the time, so its count is an estimate'
	on bare metrics
	assert_contains "$output" '1.00 instructions per cycle'
}

@test "what cannot be counted is refused, with the cause" {
	while read -r name cause; do
		on bare "$name"
		assert_equal "$status" 1
		assert_contains "$stderr" "$cause"
	done <<-'TABLE'
		lacking Event cache-misses is not implemented by CPUs 0
		offline CPU 1 is not online
		second in use by another ocount
		profile_meanwhile in use by ocount
		during_profile in use by a profile
	TABLE
}

@test "bad options are refused in one line" {
	local options cause
	while IFS='|' read -r options cause; do
		# shellcheck disable=SC2086
		run -1 ocount $options
		assert_contains "$output" "$cause"
		assert_equal "${#lines[@]}" 1
	done <<-'TABLE'
		|give a command
		-s -p 1|only one of
		-C 3-1|not a list of CPUs
		-p 1,x|not "x"
		-p 1,1|listed twice
		-p 2147483647|there is no process
		-s -i 5|from 10
		-s --repeat=2|needs a command
		--repeat=2 -c true|gives totals
		-t true|needs --process-list
		-b --json true|only one of
		--frequency true|unknown option "--frequency"
	TABLE
}
