# SPDX-License-Identifier: GPL-2.0
# Finding the daemon, having it store its samples, and ending it.

# Sets $daemon. Only the driver is believed: a pid in a file may be anyone's by now.
find_daemon() {
	daemon=
	has_reader || return 0
	daemon=$value name=unknown
	look_at "$daemon"
	[ "$name" != oprofiled ] || return 0
	other_reader="$FS/buffer is held by process $daemon ($name), which is not the daemon."
	daemon=
}

# Whether the daemon that was last started here has died. If so, $value says how.
last_daemon_died() {
	find_state_directory
	[ -s "$RUN/daemon" ] &&
		value=$(read_settings "$RUN/active" && daemon_died "$SESSION_DIR" && say "$value")
}

warn_if_daemon_died() { ! last_daemon_died || { warn "warning: $value." && lost=1; }; }

# MIPS has its own numbers for EDQUOT (1133) and ETIMEDOUT (145).
dump_failed() {
	case $dump_error in
	28 | 122 | 1133) value='the disk is full. The daemon keeps them: make room and try again' ;;
	11) value='users other than root have dumped too much of late. Wait, or dump as root' ;;
	30) value='the session directory is read-only' ;;
	110 | 145) value='the daemon has not answered within a minute' ;;
	3) last_daemon_died || value='the daemon ended before it answered' ;;
	none) last_daemon_died || value='the daemon is not running' ;;
	*) value="error $dump_error; see samples/oprofiled.log in the session directory" ;;
	esac
	die "Unable to complete dump of oprofile data: $value."
}

dump() { try_dump || dump_failed; }

read_sample_rate() { [ -e "$SAMPLE_RATE" ] && value=$(cat "$SAMPLE_RATE"); }

# Under the perf source, perf lowers its own limit if the interrupt is slow, though the time was ours.
restore_sample_rate() {
	peek "$RUN/daemon" || return 0
	rate=${value#"${value%% *}"}
	: >"$RUN/daemon"
	[ -n "$rate" ] && read_sample_rate || return 0
	{ [ "$value" -ge "${rate# }" ] || say "${rate# }" >"$SAMPLE_RATE"; } 2>/dev/null
}

end_daemon() {
	pause
	kill -s CONT "$daemon"
	dump &
	if within 60 has_ended $!; then
		wait $! || exit 1
	else
		kill -s KILL $!
		warn 'warning: the daemon does not answer, so its unsaved samples may be lost.' && lost=1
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
	warn_if_daemon_died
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
	detach_hidden_mount
	is_module || return 0
	warn 'Unloading oprofile module'
	value=$(rmmod oprofile 2>&1) || die "Cannot unload the module: ${value##*: }"
}
