# SPDX-License-Identifier: GPL-2.0
# Starting and ending the daemon.

set_file() { poke "$1" "$2" || die "The driver refused $2 for $FS/$1."; }

set_counters() {
	n=0
	# shellcheck disable=SC2086
	set -- $resolved
	while [ -d "$FS/$n" ]; do
		set_file "$n/enabled" $(($# > 0))
		if [ $# -gt 0 ]; then
			for file in event count unit_mask kernel user extra; do
				shift
				[ ! -e "$FS/$n/$file" ] || set_file "$n/$file" "$1"
			done
			shift
		fi
		n=$((n + 1))
	done
	[ "$n" = 0 ] || [ $# = 0 ] || die "Not enough hardware counters. There are $n."
}

set_buffers() {
	[ "$CPU_BUF_SIZE" = 0 ] || set_file cpu_buffer_size "$CPU_BUF_SIZE"
	[ "$BUF_WATERSHED" = 0 ] || set_file buffer_watershed "$BUF_WATERSHED"
	[ "$BUF_SIZE" != 0 ] || return 0
	set_file buffer_size "$BUF_SIZE"
	peek "$FS/buffer_watershed"
	[ "$value" -lt "$BUF_SIZE" ] || set_file buffer_watershed $((BUF_SIZE / 4))
}

# set_setting FILE VALUE. The buffers' sizes wait for launch_daemon, which can take them back.
set_setting() {
	value=$2
	case $1 in
	*buffer_*) return ;;
	source) wanted_source ;;
	unwind) if locate opunwind; then value=$2; else value=fp; fi ;;
	esac
	set_file "$1" "$value"
}

set_driver() {
	set_setting ROW_FILE "$ROW_KEY"
	set_counters
	set_file pid_filter 0
}

# Sets $value to the separations, each followed by $1.
separations() {
	value=
	[ "$SEPARATE_LIB" = 0 ] || value=$2$1
	[ "$SEPARATE_KERNEL" = 0 ] || value=${value}kernel$1
	[ "$SEPARATE_THREAD" = 0 ] || value=${value}thread$1
	[ "$SEPARATE_CPU" = 0 ] || value=${value}cpu$1
	value=${value%"$1"}
}

run_daemon() {
	separations , lib
	set -- "--session-dir=$SESSION_DIR" ${value:+"--separate=$value"} \
		${IMAGE_FILTER:+"--image=$IMAGE_FILTER"} ${verbose:+"$verbose"}
	# A limit that is not given is the daemon's to fit to the board.
	[ "$ROW_KEY" = ROW_DEFAULT ] || set -- "$@" "ROW_OPTION=$ROW_KEY" # if ROW_DAEMON
	case $VMLINUX in
	'') ;;
	none) set -- "$@" --no-vmlinux ;;
	*) set -- "$@" "--vmlinux=$VMLINUX" ${KERNEL_RANGE:+"--kernel-range=$KERNEL_RANGE"} ;;
	esac
	# Bound before it forks, the daemon never maps the loader or libc's symbol tables.
	LD_BIND_NOW=1 "$oprofiled" "$@" </dev/null >"$RUN/said" 2>&1
}

# A size of 0 leaves the driver's own, so sizes that failed must not stay there.
launch_daemon() {
	sizes=
	for file in buffer_size buffer_watershed cpu_buffer_size; do
		peek "$FS/$file" && sizes="$sizes $file=$value"
	done
	set_buffers
	run_daemon && return
	for word in $sizes; do poke "${word%=*}" "${word#*=}"; done
	peek "$RUN/said"
	die "Couldn't start oprofiled. ${value#oprofiled: }"
}

remove_stale_lock() {
	[ -e "$SESSION_DIR/lock" ] || return 0
	warn 'Detected stale lock file. Removing.'
	rm -f "$SESSION_DIR/lock"
}

show_warnings() {
	while read -r line; do
		case $line in
		warning:*) warn "$line" ;;
		*'by timer at '*)
			value=${line#*by timer at } value=${value%% *}
			[ "$value" -ge "$TIMER_RATE" ] ||
				warn "warning: the kernel's timers allow $value Hz, not $TIMER_RATE."
			;;
		esac
	done <"$FS/diagnosis"
}

start_daemon() {
	[ -z "$other_reader" ] || die "$other_reader"
	gather_settings "$@"
	check_vmlinux
	need oprofiled
	oprofiled=$value
	set_driver
	remove_stale_lock
	peek "$SAMPLE_RATE"
	rate=$value
	launch_daemon
	find_daemon
	write_settings "$RUN/active" && say "$daemon $rate" >"$RUN/daemon"
	[ -z "$setting$other_dir" ] || keep_settings
	if [ -z "$EVENTS" ] && peek "$FS/active_source" && [ "$value" != timer ] && locate ophelp; then
		say "Using default event: $("$value" --get-default-event)"
	fi
	say 'Using 2.6+ OProfile kernel interface.'
	[ "${VMLINUX:-none}" = none ] || say 'Reading module info.'
	say "Using log file $SESSION_DIR/samples/oprofiled.log"
	say 'Daemon started.'
	[ ! -s "$RUN/said" ] || cat "$RUN/said" >&2
	show_warnings
}

start() {
	if [ -n "$daemon" ]; then change_settings "$@"; else start_daemon "$@"; fi
	[ "$action" = --start ] || return 0
	poke enable 1 || die "The driver could not start sampling; see opcontrol --diagnose."
	say 'Profiler running.'
}

# perf lowers its own limit when it finds the PMU's interrupt slow, though the time was ours.
restore_sample_rate() {
	peek "$RUN/daemon" || return 0
	rate=${value#*[0-9] }
	: >"$RUN/daemon"
	peek "$SAMPLE_RATE" || return 0
	{ [ "$value" -ge "$rate" ] || say "$rate" >"$SAMPLE_RATE"; } 2>/dev/null
}

end_daemon() {
	pause
	kill -s CONT "$daemon"
	dump &
	if within 60 has_ended $!; then
		wait $! || exit 1
	else
		kill $!
	fi
	say 'Killing daemon.'
	kill "$daemon"
	within 15 has_ended "$daemon" || kill -s KILL "$daemon"
	within 5 no_reader || die "The daemon, pid $daemon, will not end."
}

no_reader() { ! has_reader; }

# Sets $SESSION_DIR for an action that changes no settings.
choose_session() {
	origin=--session-dir
	if [ -n "$other_dir" ]; then assign SESSION_DIR "$other_dir"; else read_active_settings; fi
}

no_daemon() {
	[ -z "$daemon" ] || return
	[ -z "$other_reader" ] || die "$other_reader"
	# Damaged settings must not get in the way of cleaning up.
	(choose_session 2>/dev/null && remove_stale_lock)
	[ "$action" = --deinit ] || warn 'Daemon not running'
}

shut_down() {
	no_daemon || end_daemon
	restore_sample_rate
	find_daemon
	find_settings
}

deinit() {
	driver_loaded || return 0
	shut_down
	value=$(umount "$FS" 2>&1) || die "Cannot unmount $FS: ${value##*: }"
	is_module || return 0
	warn 'Unloading oprofile module'
	value=$(rmmod oprofile 2>&1) || die "Cannot unload the module: ${value##*: }"
}
