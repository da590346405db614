#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# operf: whose samples it keeps, what it passes on, and what it leaves behind.

load ../lib/common

setup_file() {
	local examples=$TOP/Documentation/examples region=$BATS_FILE_TMPDIR/region
	aarch64-linux-gnu-gcc -O2 -o "$region" "$examples/region.c"
	boot arm64-bare --tools --workload split --add "$region" --add "$examples/region.sh" <<-'GUEST'
		traces() { grep -h oprofile /proc/modules /proc/mounts; pidof oprofiled; ls /root/.oprofile; }
		sampling() { until grep -qs 1 /dev/oprofile/enable; do sleep 0.01; done; }
		cp split unrelated
		cp split child

		step plain operf -e cycles:100000 --top=3 ./split 300
		step plain_traces traces
		step second operf -e cycles:100000 ./split 10
		step appended operf -e cycles:100000 -a ./split 10
		cp -r oprofile_data /out/plain
		step passed sh -c 'echo in | operf --top 0 -gt -eCPU_CYCLES:50000,INST_RETIRED:50000 \
			sh -c "cat; printf \"[%s]\" \"\$@\"; exit 42" sh -g "a b" ""'
		step missing operf no-such-command
		step bad_event operf -d /out/plain -e CPU_CYLCES:1 true
		step bad_option operf --frobnicate true
		step bad_pid operf -p 99999
		step bad_traces traces

		step c operf -e cycles:100000 -d /out/c --paused ./region
		step sh operf -e cycles:100000 -d /out/sh --paused sh region.sh './split' './unrelated'
		step never operf -d /out/never --paused ./split 1

		./unrelated 100000 &
		busy=$!
		step own operf -e cycles:100000 -d /out/own sh -c './split 50; (./child 50; true) & wait'
		step all operf -e cycles:100000 -d /out/all -s ./split 50
		./child 100000 &
		target=$!
		(sampling && sleep 0.1 && kill $target) &
		step pid operf -e cycles:100000 -d /out/pid -p $target
		kill $busy

		# As Ctrl-C does: to the whole process group, which is in the foreground.
		(sampling && sleep 0.1 && kill -s INT "-$(cat group)") &
		step interrupted setsid sh -c 'echo $$ >group; exec operf -e cycles:100000 -d /out/interrupted ./split 100000'
		step interrupted_traces traces

		opcontrol --start >/dev/null
		step in_use operf true
		step in_use_after opcontrol --status
	GUEST
}

@test "it prints the top symbols, and leaves nothing loaded or set" {
	load_step plain
	assert_equal "$status" 0
	stderr=$(grep -v ' s elapsed, ' <<<"$stderr")
	assert_equal "$(grep -c '^[0-9]' <<<"$stderr")" 3
	assert_equal "$(awk '/^[0-9]/ { print $NF }' <<<"$stderr" | xargs)" 'sixty thirty ten'
	assert_share "$(samples_of sixty <<<"$stderr")" "$(total_samples <<<"$stderr")" 60 2 300
	assert_equal "$(loudly cat "$OUT"/{plain,bad,interrupted}_traces.out)" ''
}

@test "the last profile becomes \"previous\", unless the run appends" {
	assert_samples "$(report plain session:previous | samples_of split)" 2980..3010 1
	assert_samples "$(report plain | samples_of split)" 200..202 2
}

@test "input, output, arguments and exit status pass through" {
	load_step passed
	assert_equal "$status $output" $'42 in\n[-g][a b][]'
}

@test "its own failures have statuses of their own" {
	load_step missing
	assert_equal "$status $stderr" '127 operf: no-such-command: command not found'
	load_step bad_event
	assert_equal "$status $stderr" '125 No such event "CPU_CYLCES". Did you mean CPU_CYCLES?'
	load_step bad_option
	assert_contains "$status $stderr" '125 operf: unknown option'
	load_step bad_pid
	assert_equal "$status $stderr" '125 operf: there is no process 99999'
}

# Each has about half of the CPU, in slices of a few milliseconds.
@test "a busy unrelated process is left out, and children are not" {
	run -0 report own
	assert_lacks "$output" unrelated
	assert_samples "$(samples_of split <<<"$output")" 180..330 15
	assert_samples "$(samples_of child <<<"$output")" 180..330 15
	assert_samples "$(report all | samples_of unrelated)" 180..600 15
}

@test "--pid follows one process until it ends" {
	run -0 report pid
	assert_lacks "$output" unrelated
	assert_samples "$(samples_of child <<<"$output")" 400..800 30
}

@test "a paused run holds only its region, in C and in sh" {
	run -0 report c -l
	assert_share "$(samples_of wanted <<<"$output")" "$(total_samples <<<"$output")" 99.5..100 1.5 2
	assert_lacks "$output" unwanted
	run -0 --separate-stderr report sh
	assert_share "$(samples_of split <<<"$output")" "$(total_samples <<<"$output")" 99..100 1
	assert_lacks "$output" unrelated
	load_step never
	assert_equal "$status" 0
	assert_contains "$stderr" '/dev/oprofile/enable'
}

@test "Ctrl-C ends the command, and the profile is still written" {
	load_step interrupted
	assert_equal "$status" 130
	assert_samples "$(report interrupted | samples_of split)" 900..1200 10
}

@test "it does not disturb a daemon that is running" {
	load_step in_use
	assert_contains "$status $stderr" '125 operf: the profiler is in use'
	load_step in_use_after
	assert_contains "$output" 'Daemon running'
}
