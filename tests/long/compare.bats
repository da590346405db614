#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The gate and the one file as a user meets them, on booted boards.
# shellcheck disable=SC1083,SC2154

load ../lib/common
load ../lib/programs

# A run takes about 3,000 samples. The limit is then 150 of them, and a total's deviation
# sqrt(2 * 3000 / 12) = 22: a rerun, and a run that is 10% slower, are each over 6 from it.
setup_file() {
	boot armv7 --tools --workload gate --timeout 1500 <<-'SCRIPT'
		set -e
		run() { operf -e CPU_CYCLES:20000 -d "/out/$1" ./gate "$2" "$3" >/dev/null 2>&1; }
		run base 9000000 1000000
		for i in $(seq 20); do
			run "same$i" 9000000 1000000
			run "slow$i" 9900000 1100000
		done

		operf -e cycles:100000 ./gate 9000000 1000000 >/dev/null
		operf -e cycles:100000 ./gate 18000000 1000000 >/dev/null
		step doubled opreport --diff
		cp -r oprofile_data /out/last
		oparchive --file=- | cat >/out/piped.op
		SUDO_UID=1000 SUDO_GID=1001 oparchive --file=/tmp/owned.op
		step owner stat -c %u:%g /tmp/owned.op

		step fresh opreport
		sleep 1
		opcontrol --start
		./gate 1000000 0
		opcontrol --shutdown
		step hidden opreport
	SCRIPT
}

gate() { opreport --root="$OUT/root" --diff --fail-above=5 { session:"$OUT/base/samples/current" } { session:"$OUT/$1/samples/current" }; }

@test "a function that doubled is the first row, and the other is unchanged" {
	load_step doubled
	read -r old new _ _ _ verdict _ <<<"$(sed -n 3p <<<"$output")"
	assert_equal "$verdict $(awk 'NR == 3 { print $NF }' <<<"$output")" "grew parse"
	assert_samples $((new / 100000)) "$((old / 50000 - 70))..$((old / 50000 + 70))" 1
	assert_equal "$(awk '$NF == "send_" { print $6 }' <<<"$output")" unchanged
	assert_contains "$stderr" "Recorded "
}

@test "of 20 reruns none fails a limit of 5%, and of 20 that are 10% slower all do" {
	for i in {1..20}; do
		run -0 gate "same$i"
		run -3 gate "slow$i"
	done
}

@test "a file that was piped from the board gives the same reports as its session" {
	local options
	for options in -f -lg -d --lines --format=folded; do
		assert_equal "$(loudly opreport "$options" "$OUT/piped.op")" "$(report last "$options")"
	done
	assert_contains "$(opreport -l "$OUT/piped.op")" parse
	load_step owner
	assert_equal "$output" 1000:1001
}

@test "an old ./oprofile_data that hides a newer session gets a warning" {
	load_step fresh
	assert_lacks "$stderr" hides
	load_step hidden
	assert_contains "$stderr" "./oprofile_data hides a newer profile"
}
