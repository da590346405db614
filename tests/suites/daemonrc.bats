#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Hand-edited settings, overlapping runs, stale locks and a read-only root.

load ../lib/common

CLEAN='SESSION_DIR=/out/sd card/pröfil+1
CHOSEN_EVENTS_0=CPU_CYCLES:50000:0:1:1
CHOSEN_EVENTS_1=INST_RETIRED:70000:0:1:1
SEPARATE_THREAD=1
IMAGE_FILTER=/work/split,/work/my app
CALLGRAPH=16'

write_variants() {
	cd "$1" || return
	echo "$CLEAN" >clean
	sed 's/$/\r/' clean >crlf
	{ echo '# mine' && cat clean; } | tr '\n' '\r' >cr
	{ printf '\357\273\277' && cat crlf; } >bom
	sed 's/^/\n# KEY=1\n/; s/$/  # why/' clean >comments
	sed 's/=\(.*\)/="\1"/' clean >double-quotes
	sed "s/=\(.*\)/='\1' # why/" clean >single-quotes
	sed 's/^/\t /; s/=/ = /; s/,/, /; s/$/ \t/' clean >spaces
	sed 's/^[^=]*/export \L&/' clean >exported
	tac clean | head -c -1 >reversed
}

setup_file() {
	mkdir "$BATS_FILE_TMPDIR/variants"
	(write_variants "$BATS_FILE_TMPDIR/variants")
	boot arm64-bare --workload split --add "$BATS_FILE_TMPDIR/variants" <<-'GUEST'
		RC=/root/.oprofile/daemonrc
		mkdir /root/.oprofile
		for file in variants/*; do
			cp "$file" $RC
			step "variant-${file#*/}" opcontrol --status
		done
		cp split 'my app'
		opcontrol --start --jitter=off && './my app' 0 10 && opcontrol --shutdown
		step rewritten opcontrol --status

		printf '%s\n' 'SESSION_DIR=/tmp/$(touch /out/ran)`touch /out/ran`;touch /out/ran' PATH=/nowhere >$RC
		step text opcontrol --start
		opcontrol --shutdown
		printf 'CALLGRAPH=2\n\nBUF_SIZE=big\n' >$RC
		step bad_line opcontrol --start
		step mended opcontrol --defaults
		printf 'NR_CHOSEN=0\nCHOSEN_EVENTS_0=CPU_CYCLES:9\nXENIMAGE=none\n' >$RC
		step uncounted opcontrol --status
		yes '# padding' | head -c 70000 >$RC
		step large opcontrol --start
		rm $RC

		for setting in callgraph=7 timer-rate=77 cpu-limit=17 save-interval=70 disk-limit=777 \
			memory-limit=707 stack-copy-size=770 buffer-size=77777; do
			opcontrol "--$setting" &
		done
		wait
		step together opcontrol --status
		for n in 1 2 3 4; do step "start$n" opcontrol --start & done
		wait
		# The daemon has brief children of its own name.
		step daemons sh -c 'for pid in $(pidof oprofiled); do grep -ls "^PPid:.1$" /proc/$pid/status; done'

		sleep 1000 &
		bystander=$!
		kill -9 "$(cat /dev/oprofile/reader_pid)"
		while [ "$(cat /dev/oprofile/reader_pid)" != 0 ]; do sleep 0.1; done
		echo $bystander >/var/lib/oprofile/lock
		echo "$bystander 1" >/dev/.oprofile/queue
		step stale_reset opcontrol --reset
		step stale opcontrol --shutdown
		step bystander grep State "/proc/$bystander/status"
		sleep 1000 </dev/oprofile/buffer &
		holder=$!
		while [ "$(cat /dev/oprofile/reader_pid)" = 0 ]; do sleep 0.1; done
		step held opcontrol --shutdown
		step holder kill $holder
		wait $holder
		opcontrol --deinit

		rm -r /root/.oprofile /dev/.oprofile
		mkdir /run
		mount --bind / /mnt && mount -o remount,bind,ro /mnt
		for directory in dev proc sys; do mount --bind "/$directory" "/mnt/$directory"; done
		mount -t tmpfs tmpfs /mnt/tmp
		env -u HOME chroot /mnt sh -c '
			! mkdir /root/directory || echo the root is writable
			opcontrol --session-dir=/tmp/profile && opcontrol --event=CPU_CYCLES:20000 &&
				opcontrol --start && /work/split 10 && opcontrol --shutdown
			echo "status $?"' >/out/log 2>&1
		cp -r /mnt/tmp/profile /out
	GUEST
}

@test "a file saved or typed another way reads like a clean one" {
	local file expected='Daemon not running
Session-dir: /out/sd card/pröfil+1
Event 0: CPU_CYCLES:50000:0:1:1
Event 1: INST_RETIRED:70000:0:1:1
Separate options: thread
vmlinux file: (kallsyms)
Image filter: /work/split,/work/my app
Call-graph depth: 16'
	for file in "$BATS_FILE_TMPDIR"/variants/*; do
		load_step "variant-${file##*/}"
		assert_equal "$output$stderr" "$expected"
	done
	load_step rewritten
	assert_equal "$output$stderr" "$expected"$'\nJitter: 0'
}

@test "paths with spaces, + and non-ASCII letters hold a profile" {
	run -0 report 'sd card/pröfil+1' --merge=all event:CPU_CYCLES
	# The work is fixed and jitter is off, so chance has no part in this count.
	assert_between "$(samples_of app <<<"$output")" 180 300
}

@test "nothing in the file is run, and it sets no other variable" {
	load_step text
	assert_contains "$output" 'Profiler running.'
	assert_contains "$stderr" 'line 2: ignoring the unknown setting "PATH"'
	[[ ! -e $OUT/ran ]]
}

@test "a mistake in the file is placed, and --defaults gets past it" {
	load_step bad_line
	assert_contains "$status $stderr" '1 /root/.oprofile/daemonrc, line 3: "big" is not a number'
	load_step mended
	assert_equal "$status$stderr" 0
	load_step uncounted
	assert_equal "${stderr##*: }" 'ignoring CHOSEN_EVENTS_0, as NR_CHOSEN is 0.'
	load_step large
	assert_equal "$status $stderr" '1 /root/.oprofile/daemonrc is larger than 64 KB.'
}

@test "eight runs at once each keep their setting" {
	load_step together
	assert_equal "$(grep -E ': [17][07]*$' <<<"$output" | awk '{ print $NF }' | xargs)" \
		'7 77777 77 770 17 70 707 777'
}

@test "four starts at once give one daemon" {
	assert_equal "$(cat "$OUT"/start?.status | xargs)" '0 0 0 0'
	assert_equal "$(cat "$OUT"/start?.out | grep -c 'Daemon started')" 1
	assert_equal "$(wc -w <"$OUT/daemons.out")" 1
}

@test "a stale lock, or another reader, gets no process signalled" {
	load_step stale
	assert_equal "$status $stderr" $'0 Detected stale lock file. Removing.\nDaemon not running'
	load_step bystander
	assert_contains "$output" sleeping
	load_step held
	assert_contains "$status $stderr" '1 /dev/oprofile/buffer is held by process'
	load_step holder
	assert_equal "$status" 0
}

@test "a read-only root with no HOME keeps settings between runs, and profiles" {
	run cat "$OUT/log"
	assert_lacks "$output" 'the root is writable'
	assert_contains "$output" 'settings last until reboot'
	assert_equal "${lines[-1]}" 'status 0'
	run -0 report profile
	assert_contains "$output" 'count 20000'
	assert_samples "$(samples_of split <<<"$output")" 500..520 1
}
