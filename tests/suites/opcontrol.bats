#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opcontrol's actions, messages and exit codes, under busybox ash on the smallest kernel.

load ../lib/common

setup_file() {
	boot arm64-bare --workload split <<-'GUEST'
		keep() { cp -r /var/lib/oprofile "/out/$1"; }
		as_user() { start-stop-daemon -S -c user -n none -a "/usr/bin/$1" -- "$2"; }
		step usage opcontrol
		step version opcontrol -v
		step idle_reset opcontrol --reset
		step unloaded grep -c oprofile /proc/modules
		step init opcontrol --init
		for action in dump stop shutdown status save=nothing list-events diagnose; do
			step "idle_${action%=*}" opcontrol "--$action"
		done

		step setup opcontrol --setup --no-vmlinux -e cpu_cycles:10000 -p kernel,cpu -c 4 \
			--buffer-size 4096 --buffer-watershed=100 --cpu-buffer-size=4096
		cp /root/.oprofile/daemonrc /out
		step start_daemon opcontrol --start-daemon
		(cd /dev/oprofile && grep . enable 0/* backtrace_depth buffer_[sw]* cpu_buffer_size) >/out/files
		step paused opcontrol --status --callgraph=9
		step start opcontrol -s
		./split 0 10
		step user_dump as_user opcontrol --dump
		keep dumped
		step user_list as_user opcontrol -l
		step user_stop as_user opcontrol --stop
		step user_status as_user opcontrol --status
		step change1 opcontrol --callgraph=0
		step change2 opcontrol --separate=none --event=default
		step running opcontrol --status
		step stop opcontrol -t
		step stop_again opcontrol --stop
		step save opcontrol --save first
		step save_again opcontrol --save=first
		opcontrol --start >/dev/null && ./split 0 10 && opcontrol --stop >/dev/null
		keep saved
		step reset opcontrol --reset
		opcontrol --start >/dev/null && ./split 0 10
		step shutdown opcontrol -h
		keep reset
		step changed opcontrol --status

		cp /bin/busybox other
		step restart opcontrol --start --defaults --image=split --session-dir=/out/filtered -V
		./split 24 && ./other md5sum other
		step deinit opcontrol --deinit
		step left grep -h oprofile /proc/modules /proc/mounts

		opcontrol --defaults --source=timer --timer-rate=5000 --session-dir=/out/timer
		step timer opcontrol --start
		./split 100
		opcontrol --deinit

		load_profiler timer=1
		step timer_event opcontrol --event=CPU_CYCLES:100000
		step timer_pmu opcontrol --source=pmu
		step timer_list opcontrol --list-events
		opcontrol --deinit

		mv "$OPROFILE_KO" /tmp
		step no_module opcontrol --start
		step opdir env OPDIR=/tmp opcontrol --init
		opcontrol --deinit
		echo junk >"$OPROFILE_KO"
		step bad_module opcontrol --init
	GUEST
}

# gave STEP STATUS STDOUT [STDERR]
gave() {
	load_step "$1"
	assert_equal "$status" "$2"
	assert_equal "$(sed -E 's/pid [0-9]+/pid N/' <<<"$output")" "$3"
	assert_equal "$stderr" "${4:-}"
}

# in_split DIRECTORY [SPECIFICATION]: the samples in the workload's own code.
in_split() { report "$1" --merge=cpu -x image:/work/split "${@:2}" | samples_of split; }

# Ten million instructions at a count of 10,000: fixed work, whatever the daemon takes meanwhile.
assert_one_run() { assert_samples "$(in_split "$1")" 900..1100 1; }

@test "help fits a screen, and neither it nor a lone --reset loads the driver" {
	load_step usage
	assert_equal "$status:$output" 0:
	assert_between "$(wc -l <<<"$stderr")" 10 24
	assert_between "$(wc -L <<<"$stderr")" 60 80
	load_step version
	[[ $output =~ ^opcontrol:\ oprofile\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	gave idle_reset 0 ''
	gave unloaded 1 0
}

@test "without a daemon, only --dump fails" {
	gave init 0 ''
	gave idle_dump 1 '' 'Unable to complete dump of oprofile data: the daemon is not running.'
	gave idle_stop 0 '' 'Daemon not running'
	gave idle_shutdown 0 '' 'Daemon not running'
	gave idle_save 0 '' "/var/lib/oprofile/samples/current doesn't exist: nothing to save"
	gave idle_status 0 'Daemon not running
Session-dir: /var/lib/oprofile
Separate options: none
vmlinux file: (kallsyms)
Image filter: none
Call-graph depth: 0'
}

@test "the listing holds only what this CPU implements, and --diagnose tests it" {
	load_step idle_list-events
	assert_equal "$(grep -E '^(oprofile|CPU_CYCLES|INST_RETIRED|L1D_CACHE):' <<<"$output")" \
		'oprofile: available events for CPU type "ARM Cortex-A53"
CPU_CYCLES: (counter: all)
INST_RETIRED: (counter: all)'
	load_step idle_diagnose
	assert_equal "$status" 0
	assert_contains "$output" $'active_source: pmu\ninterrupt: irq\n'
	assert_contains "$output" 'ok: sampling with the PMU'
}

@test "settings reach daemonrc under their classic keys, and then the driver" {
	gave setup 0 ''
	local line
	for line in CHOSEN_EVENTS_0=CPU_CYCLES:10000:0:1:1 NR_CHOSEN=1 VMLINUX=none CALLGRAPH=4 \
		SEPARATE_{LIB=1,KERNEL=1,THREAD=0,CPU=1} BUF_SIZE=4096 BUF_WATERSHED=100 CPU_BUF_SIZE=4096; do
		grep -x "$line" "$OUT/daemonrc"
	done
	assert_equal "$(xargs <"$OUT/files")" "enable:0 0/count:10000 0/enabled:1 0/event:17 0/kernel:1 \
0/unit_mask:0 0/user:1 backtrace_depth:4 buffer_size:4096 buffer_watershed:100 cpu_buffer_size:4096"
}

@test "starting and stopping say what classic opcontrol said" {
	gave start_daemon 0 'Using 2.6+ OProfile kernel interface.
Using log file /var/lib/oprofile/samples/oprofiled.log
Daemon started.'
	gave start 0 'Profiler running.'
	gave stop 0 'Stopping profiling.'
	gave stop_again 0 ''
	gave shutdown 0 $'Stopping profiling.\nKilling daemon.'
	load_step restart
	assert_equal "${output%%$'\n'*}" 'Using default event: CPU_CYCLES:245000:0:1:1'
	gave deinit 0 $'Stopping profiling.\nKilling daemon.' 'Unloading oprofile module'
	gave left 1 ''
}

@test "--status shows what the daemon runs with, and carries out nothing else" {
	gave paused 0 'Daemon paused: pid N
Session-dir: /var/lib/oprofile
Event 0: CPU_CYCLES:10000:0:1:1
Separate options: library kernel cpu
vmlinux file: none
Image filter: none
Call-graph depth: 4
Buffer size: 4096
CPU buffer watershed: 100
CPU buffer size: 4096'
}

@test "changes made while the daemon runs add up, and wait for it to end" {
	load_step change1
	assert_contains "$status $output" '0 The profiling daemon is currently active'
	load_step running
	assert_contains "$output" 'Daemon running: pid'
	assert_contains "$output" 'Call-graph depth: 4'
	load_step changed
	assert_contains "$output" $'oprofile\nSeparate options: none'
	assert_contains "$output" 'Call-graph depth: 0'
}

@test "other users may dump and list events, and no more" {
	local refusal="Normal users are limited to either '--dump' or '--list-events'."
	gave user_dump 0 ''
	assert_one_run dumped
	gave user_list 0 "$(<"$OUT/idle_list-events.out")"
	gave user_stop 1 '' "$refusal"
	gave user_status 1 '' "$refusal"
}

@test "--save and --reset each begin an empty session, and saved ones stay" {
	gave save 0 'Signalling daemon... done'
	gave save_again 1 '' 'session /var/lib/oprofile/samples/first already exists'
	gave reset 0 'Signalling daemon... done'
	assert_one_run saved
	assert_one_run reset
	assert_equal "$(in_split reset session:first)" "$(in_split dumped)"
}

@test "--image leaves other programs out" {
	run -0 report filtered
	assert_samples "$(samples_of split <<<"$output")" 100..101 1
	assert_lacks "$output" other
}

@test "the timer can be forced, at a chosen rate" {
	run -0 report timer
	assert_contains "$output" 'Profiling through timer interrupt'
	assert_samples "$(in_split timer)" 500..505 1
	gave timer_list 0 'Using timer interrupt.'
	gave timer_event 1 '' \
		'You cannot specify any performance counter events because OProfile is in timer mode.'
	gave timer_pmu 1 '' 'The driver was loaded with timer=1, so --source=pmu cannot work.'
}

@test "a module that is missing or will not load is named" {
	load_step no_module
	assert_contains "$status $stderr" "1 Kernel doesn't support oprofile: no oprofile.ko in /lib/modules/"
	gave opdir 0 ''
	load_step bad_module
	assert_contains "$status $stderr" "1 Kernel doesn't support oprofile: /lib/modules/"
	assert_contains "$stderr" 'did not load'
}
