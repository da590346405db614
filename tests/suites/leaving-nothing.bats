#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# However a run of operf or opcontrol ends, it says why, cleans up, and spares the last profile.

load ../lib/common

setup_file() {
	boot arm64-bare --memory 96 --allow-traces --workload split --workload threaded <<-'GUEST'
		traces() { grep -h oprofile /proc/modules /proc/mounts; pidof oprofiled; }
		left() { traces | sed "s/^/$1: /" >>/out/left; opcontrol --deinit >/dev/null 2>&1; }
		profiles() { find oprofile_data -name profile | sort | xargs md5sum; }
		sampling() { until grep -qs 1 /dev/oprofile/enable; do sleep 0.01; done; }
		# Runs a command whose output and errors go to a pipe that has no reader.
		unread() { { sleep 0.1; "$@" 2>&1; echo $? >status; } | true; return "$(cat status)"; }
		# A leader of its own process group, as a terminal's foreground job is.
		leader() { setsid sh -c 'echo $$ >group; exec "$@"' sh "$@"; }
		# Stands in for opcontrol, to have something happen once the daemon has started.
		after_start() {
			printf '#!/bin/sh\n/usr/bin/opcontrol "$@" || exit\n[ $1 != --transient ] || { %s; }\n' \
				"$1" >hook/opcontrol
			chmod +x hook/opcontrol
		}
		mkdir hook
		: >/out/left

		operf ./split 5 && operf ./split 10
		profiles >/out/profiles.before

		step unread_watch unread operf -s; left unread_watch
		step unread_start unread opcontrol --start --transient
		step unread_enabled cat /dev/oprofile/enable
		step unread_deinit unread opcontrol --deinit; left unread_deinit

		n=0
		for moment in 'grep -q oprofile /proc/modules' '[ -e /dev/oprofile/enable ]' 'pidof oprofiled'; do
			for signal in INT TERM; do
				n=$((n + 1))
				(until eval "$moment"; do usleep 500; done; kill -s $signal "-$(cat group)") &
				step "early$n" leader operf sleep 5; wait; left "$signal after $moment"
			done
		done

		sleep 1000 &
		target=$!
		after_start "kill $target; sleep 0.1"
		step just_ended env OPDIR=hook operf -p $target; left just_ended
		step not_executable operf /etc/passwd; left not_executable
		step daemon_killed operf sh -c 'kill -s KILL $(pidof oprofiled); sleep 0.5'; left daemon_killed
		# The daemon dies once operf has seen it alive for the last time.
		printf '#!/bin/sh\n[ $1 = --transient ] || { killall -q -KILL oprofiled; sleep 0.1; }\nexec /usr/bin/opcontrol "$@"\n' >hook/opcontrol
		step killed_at_end env OPDIR=hook operf ./split 1; left killed_at_end
		profiles >/out/profiles.after

		./threaded 300 >thread &
		until [ -s thread ]; do sleep 0.01; done
		step thread operf -d /out/thread -p "$(cat thread)"; wait
		step unread_command unread operf -e cycles:100000 -d /out/unread sh -c './split 20 >/dev/null; yes'; left unread_command
		step environment env name=1 session=2 value='a b' FS=4 operf --top=0 -d /tmp/s \
			sh -c 'echo "$name $session $value $FS ${pid-none}"'

		for n in 1 2 3; do step "rival$n" operf --top=0 -d "/out/rival$n" sh -c './split 10; sleep 1' & done
		wait; left rivals

		opcontrol --start --transient --session-dir=/tmp/dead
		kill -s STOP "$(cat /dev/oprofile/reader_pid)"
		(sleep 0.5; kill -s KILL "$(cat /dev/oprofile/reader_pid)") &
		step died_in_dump opcontrol --dump
		opcontrol --start --transient --session-dir=/tmp/dead
		kill -s KILL "$(cat /dev/oprofile/reader_pid)" && sleep 0.1
		step dead_shutdown opcontrol --shutdown
		step no_start opcontrol --start --transient --source=perf --wall --timeline --callgraph=4
		step withdrawn cat /dev/oprofile/timeline /dev/oprofile/wall_rate /dev/oprofile/script_frames
		step diagnosed opcontrol --diagnose --source=perf
		opcontrol --start --transient --session-dir=/tmp/dead
		echo 1000 >"/proc/$(cat /dev/oprofile/reader_pid)/oom_score_adj"
		dd if=/dev/zero of=/dev/null bs=80M count=1
		step oom_dump opcontrol --dump
		step oom_status opcontrol --status
		step oom_deinit opcontrol --deinit
		left oom

		mkdir /mnt/dev && mount --move /dev /mnt/dev
		opcontrol --start --transient -e cycles:100000 --session-dir=/out/early
		mount --move /mnt/dev /dev
		./split 20
		step hidden_save opcontrol --save=boot
		step hidden_status opcontrol --status
		step hidden_deinit opcontrol --deinit; left hidden
	GUEST
}

@test "no daemon, mount or module is left" {
	assert_equal "$(<"$OUT/left")" ''
}

@test "a run that records nothing displaces neither the last profile nor the one before" {
	assert_equal "$(wc -l <"$OUT/profiles.before")" 2
	diff "$OUT/profiles.before" "$OUT/profiles.after"
}

@test "output that nobody reads stops no action half way" {
	load_step unread_watch
	assert_equal "$status" 130
	assert_equal "$(cat "$OUT"/unread_{start.status,enabled.out,deinit.status} | xargs)" '0 1 0'
	load_step unread_command
	assert_equal "$status" 141
	assert_samples "$(report unread | samples_of split)" 200..220 4
}

@test "a signal at any stage of the start ends operf in silence" {
	assert_equal "$(cat "$OUT"/early?.{status,err} | xargs)" '130 130 130 130 130 130'
}

@test "a process that has just ended, or a file that cannot run, gets one line" {
	load_step just_ended
	[[ "$status $stderr" =~ ^125\ operf:\ process\ [0-9]+\ ended\ before\ profiling\ began$ ]]
	load_step not_executable
	assert_equal "$status $stderr" '126 operf: /etc/passwd: not an executable file'
}

@test "a thread's id stands for its process, even after the first thread has ended" {
	load_step thread
	assert_contains "$status $stderr" 'is a thread, so its whole process'
	assert_between "$(symbols thread | percent_of in_thread)" 50 100
}

@test "the command gets operf's environment, and none of its variables" {
	load_step environment
	assert_equal "$output" '1 2 a b 4 none'
}

@test "of three runs at once one profiles, and the others say that it does" {
	assert_equal "$(sort "$OUT"/rival?.status | xargs)" '0 125 125'
	assert_equal "$(cat "$OUT"/rival?.err | grep -v ' s elapsed, ' | sed 's/[0-9]*$//' | uniq -c | xargs)" \
		'2 operf: the profiler is in use by another operf, process'
	assert_equal "$(find "$OUT"/rival? -name profile | wc -l)" 1
}

@test "a dead daemon is reported in words" {
	load_step daemon_killed
	assert_contains "$status $stderr" '125 operf: the daemon (pid '
	for pair in killed_at_end=125 dead_shutdown=1; do
		load_step "${pair%=*}"
		assert_equal "$status" "${pair#*=}"
		assert_contains "$stderr" 'was killed or crashed'
		assert_lacks "$stderr" sixty
	done
	load_step died_in_dump
	assert_contains "$status $stderr" '1 Unable to complete dump of oprofile data: the daemon (pid '
	assert_contains "$stderr" 'was killed or crashed, and its unsaved samples are lost; see /tmp/dead/'
}

@test "a start that fails leaves no setting behind, and --diagnose gives its cause" {
	assert_equal "$(cat "$OUT"/{no_start.status,withdrawn.out} | xargs)" '1 off 0 off'
	assert_contains "$(<"$OUT/diagnosed.out")" CONFIG_PERF_EVENTS
}

@test "the out-of-memory killer is named when it was the cause" {
	local step
	for step in oom_dump oom_status oom_deinit; do
		load_step "$step"
		assert_contains "$stderr" "the kernel's out-of-memory killer ended the daemon"
	done
	assert_equal "$(cat "$OUT"/oom_{dump,status,deinit}.status | xargs)" '1 0 0'
}

@test "a profile begun before devtmpfs is mounted can be saved and unloaded after" {
	load_step hidden_status
	assert_contains "$output" 'Session-dir: /out/early'
	assert_samples "$(report early session:boot | samples_of split)" 200..220 4
	load_step hidden_deinit
	assert_equal "$status $stderr" '0 Unloading oprofile module'
}
