#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# operf's one-file profiles, and its short ways to name a process, an event and a rate.

load ../lib/common

setup_file() {
	boot arm64-bare --workload split <<-'GUEST'
		opcontrol --init
		mkdir files small
		echo old >files/kept.op
		umask 027
		step file env SUDO_UID=1000 SUDO_GID=1001 operf -e cycles:100000 -o files/app.op ./split 30
		umask 022
		step owner stat -c '%u:%g %a' files/app.op
		step piped sh -c 'operf -d /out/piped -o - sh -c "./split 30; exit 7" >/out/piped.op'
		step refused operf -o files/kept.op -e NO_SUCH:1 true
		step no_directory operf -o no/such.op touch ran
		step directory operf -o files touch ran
		step terminal sh -c 'operf -o - touch ran >/dev/console'
		step append operf -a -o files/other.op touch ran
		step leftovers find files /tmp ran oprofile_data -mindepth 0
		cp files/*.op /out/
		step full operf -o /dev/full ./split 30
		cp -r /tmp/operf.* /out/full
		{ echo '# dmesg -n 1; echo BEGIN; hexdump /tmp/app.op; echo END'
		  echo BEGIN; hexdump -v -e '32/1 "%02X" "\n"' files/app.op; echo END; echo '# '; } | unix2dos >/out/serial.log

		echo precious >/root/settings
		as_user 'cd /tmp && ln -s /root/settings link.op && ln -s /root up && mkfifo pipe.op'
		ln -s link.op /tmp/chain.op && ln -s /out/linked.op /tmp/own.op
		for name in link.op up/settings chain.op pipe.op; do
			step "trap_${name%[./]*}" operf -o "/tmp/$name" true
		done
		cp /root/settings /out
		mkdir bare && printf '#!/bin/sh\nexit 1\n' >bare/tar && cp bare/tar bare/pidof && chmod +x bare/*
		PATH=$PWD/bare:$PATH step own_link operf --timeline=1 -o /tmp/own.op \
			sh -c './split 10; echo late >/dev/oprofile/snapshot'
		step descriptor sh -c 'operf -o /proc/self/fd/4 ./split 10 4>/out/descriptor.op'

		step sizes sh -c 'cd /dev/oprofile && operf -d /tmp/sizes --top=0 --cpu-buffer-size=64 --buffer-size=2048 cat *buffer_* &&
			operf -d /tmp/sizes --top=0 cat *buffer_*'
		step no_count operf -d /out/no_count -e cycles ./split 30
		step hz operf -d /out/hz -F 4000 ./split 100
		step hz_timer operf -d /out/hz_timer -F4000 --source=timer ./split 100
		step hz_kept sh -c 'opcontrol -F 3 -e cycles:u -e INST_RETIRED:70000 && opcontrol --status'
		step hz_counted operf -F 100 -e cycles:5000 true
		step hz_other operf -F 100 -e instructions true
		step hz_zero operf --frequency=0 true
		step long_command operf -d /out/long_command sh -c './split 1
			true' sh $(seq 2000)

		cp split server
		cp split bystander
		./server 100000 &
		server=$!
		./bystander 100000 &
		bystander=$!
		step named operf -d /out/named -p server sh -c 'sleep 0.1; exit 4'
		step numbered operf -d /out/numbered -p $server ./bystander 40
		./server 100000 &
		step ambiguous operf -p server true
		kill $! $server $bystander
		step unknown operf -p nobody true
		printf '#!/bin/sh\n[ "$1" ] || ./family worker\nsleep 100\n' >family
		chmod +x family
		./family &
		sleep 0.1
		step family operf -d /tmp/family -p family sh -c 'cat /dev/oprofile/pid_filter; pidof family'
		echo $! >/out/family.pid
		cp family a-script-with-a-long-name
		./a-script-with-a-long-name alone &
		sleep 0.1
		PATH=$PWD/bare:$PATH step long_name operf -d /tmp/family -p a-script-with-a-long-name cat /dev/oprofile/pid_filter
		echo $! >/out/long_name.pid
	GUEST
}

@test "-o gives a file that reports read, owned by the user who ran sudo" {
	load_step file
	assert_equal "$status" 0
	assert_contains "$stderr" 'the profile is in files/app.op'
	assert_equal "$(<"$OUT/owner.out")" '1000:1001 600'
	assert_samples "$(report app.op | samples_of split)" 300..320 4
}

@test "-o - gives the same reports as its session, and the command's output goes aside" {
	load_step piped
	assert_equal "$status" 7
	[[ ${stderr%%$'\n'*} =~ ^[0-9]{8}$ ]]
	assert_contains "$(symbols piped.op)" sixty
	diff <(symbols piped -d) <(symbols piped.op -d)
}

@test "a file that cannot be written is refused before the run, and nothing is left" {
	local case
	for case in 'no_directory:cannot write no/such.op: No such file' 'directory:files is a directory' \
		'terminal:the profile is not text' 'append:--append with --output needs'; do
		load_step "${case%%:*}"
		assert_contains "$status $stderr" "125 operf: ${case#*:}"
	done
	assert_equal "$(<"$OUT/refused.status") $(<"$OUT/kept.op")" '125 old'
	assert_equal "$(sort "$OUT/leftovers.out" | xargs)" '/tmp files files/app.op files/kept.op'
}

@test "-o writes through no link or pipe of another user's" {
	for name in link up chain pipe; do
		load_step "trap_$name"
		assert_contains "$status $stderr" '125 operf: cannot write /tmp/'
		assert_contains "$stderr" "another user's"
	done
	assert_equal "$(<"$OUT/settings")" precious
}

@test "-o follows root's own links, needs no tar, and keeps the run's snapshots" {
	assert_equal "$(cat "$OUT"/{own_link,descriptor}.status | xargs)" '0 0'
	assert_equal "$(tar -tzf "$OUT/linked.op" | sort | xargs)" \
		'samples/current/profile samples/late/profile samples/late/timeline'
	assert_contains "$(symbols linked.op session:late time:0-)" sixty
	assert_contains "$(symbols descriptor.op)" sixty
}

@test "if writing fails after the run, the session is kept and named" {
	load_step full
	assert_contains "$status $stderr" '125 operf: cannot write /dev/full ('
	assert_contains "$stderr" 'the profile is in /tmp/operf.'
	assert_contains "$(symbols full)" sixty
}

@test "the manual's command gets the file out of a serial console's log" {
	cp "$OUT/serial.log" "$BATS_TEST_TMPDIR" && cd "$BATS_TEST_TMPDIR"
	sh -c "$(grep '<serial.log' "$TOP/Documentation/recording.md")"
	cmp app.op "$OUT/app.op"
}

@test "an event needs no count" {
	run -0 report no_count
	assert_contains "$output" 'count 245000'
	assert_samples "$(samples_of split <<<"$output")" 122..131 4
}

@test "-F gives that many samples a second, from the counters and from the timer" {
	assert_contains "$(report hz 2>&1)" 'count 250000'
	assert_samples "$(report hz | samples_of split)" 390..410 4
	assert_samples "$(report hz_timer | samples_of split)" 390..410 4
}

@test "-F sets the count of cycles alone, and is refused beside another count" {
	load_step hz_kept
	assert_contains "$output" $'Event 0: CPU_CYCLES:333333333:0:0:1\nEvent 1: INST_RETIRED:70000:0:1:1'
	assert_contains "$output" 'Timer rate: 3'
	load_step hz_counted
	assert_equal "$status $stderr" '125 cycles:5000 has a count, so it does not go with --frequency.'
	load_step hz_other
	assert_contains "$status $stderr" '125 --frequency is for CPU_CYCLES.'
	load_step hz_zero
	assert_equal "$status $stderr" '125 --frequency: "0" is not a number from 1 to 100000.'
}

@test "the session records the command line, even one of several lines or too long to keep" {
	grep -aF "operf -d /out/piped -o - sh -c './split 30; exit 7'" "$OUT/piped/samples/current/profile"
	load_step long_command
	assert_equal "$status" 0
	grep -aF "true' sh 1 2 3 " "$OUT/long_command/samples/current/profile"
}

@test "-p profiles a process by name or number for as long as a command runs" {
	local step
	assert_equal "$(cat "$OUT"/{named,numbered}.status | xargs)" '4 0'
	for step in named numbered; do
		assert_equal "$(report $step --no-header --by=process 2>/dev/null | awk '{ print $NF }')" server
	done
}

@test "a name stands for one process and its children, or else is refused" {
	load_step family
	assert_equal "${output%%$'\n'*} $(wc -w <<<"$output")" "$(<"$OUT/family.pid") 3"
	load_step long_name
	assert_equal "$output" "$(<"$OUT/long_name.pid")"
	load_step ambiguous
	[[ "$status $stderr" =~ ^125.*several\ processes.*:\ [0-9]+\ [0-9]+$ ]]
	load_step unknown
	assert_equal "$status $stderr" '125 operf: no process is called "nobody"'
}

@test "one run's sizes of buffer are not the next one's" {
	load_step sizes
	assert_equal "$status $(xargs <<<"$output")" '0 2048 512 64 131072 32768 8192'
}
