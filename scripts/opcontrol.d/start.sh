# SPDX-License-Identifier: GPL-2.0
# Starting the daemon.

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
		${IMAGE_FILTER:+"--image=$IMAGE_FILTER"} ${verbose:+"$verbose"} ${command:+"--command=$command"}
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

warn_if_stacks_need_unwinder() {
	peek "$FS/backtrace_depth"
	[ "$value" != 0 ] && [ "$UNWIND" = auto ] && [ "$PYTHON" != only ] && ! locate opunwind || return 0
	case $(uname -m) in arm*) ;; *) return 0 ;; esac
	warn 'warning: opunwind is not installed, so stacks will be cut in Thumb code and in code without' \
		'frame pointers, which is nearly all on 32-bit ARM. make install-unwinder adds it.'
}

# systemd kills what is left in a login's control group at logout. The daemon inherits ours,
# so move to the top one. A service's group is left alone: its unit is meant to hold the daemon.
leave_login() {
	[ -r /proc/self/cgroup ] || return 0
	while IFS=: read -r _ controllers group; do
		case $group in /user.slice/* | *getty@* | */ssh*@* | */dropbear@*) ;; *) continue ;; esac
		case $controllers in
		'') top=/sys/fs/cgroup/unified ;;
		name=systemd) top=/sys/fs/cgroup/systemd ;;
		*) continue ;;
		esac
		[ -d "$top" ] || top=/sys/fs/cgroup
		{ say $$ >"$top/cgroup.procs"; } 2>/dev/null ||
			warn "warning: cannot leave the control group $group, so logging out may end the daemon."
	done </proc/self/cgroup
}

start_daemon() {
	[ -z "$other_reader" ] || die "$other_reader"
	gather_settings "$@"
	check_vmlinux
	need oprofiled
	oprofiled=$value
	set_driver
	warn_if_daemon_died
	remove_stale_lock
	restore_sample_rate
	rate=
	! read_sample_rate || rate=$value
	[ -n "$command" ] || leave_login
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
	warn_if_stacks_need_unwinder
}

start() {
	[ -z "$daemon" ] || [ -z "$transient" ] ||
		die "The profiler is in use by process $daemon; opcontrol --shutdown ends its daemon."
	if [ -n "$daemon" ]; then change_settings "$@"; else start_daemon "$@"; fi
	[ "$action" = --start ] || return 0
	poke enable 1 || die "The driver could not start sampling; see opcontrol --diagnose."
	say 'Profiler running.' || true
}
