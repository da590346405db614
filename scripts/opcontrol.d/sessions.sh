# SPDX-License-Identifier: GPL-2.0
# Deleting and saving samples.

# Enters the samples directory, if there is one, by no link that another user made.
enter_samples() {
	for file in "$SESSION_DIR" "$SESSION_DIR/samples"; do
		[ -L "$file" ] || continue
		# shellcheck disable=SC2046
		set -- $(ls -ldn "$file")
		[ "$3" = 0 ] || die "$file is a link that root did not make."
	done
	cd "$SESSION_DIR/samples" 2>/dev/null || return
}

signal_daemon() {
	[ -n "$daemon" ] || return 0
	kill -s HUP "$daemon" || return
	say 'Signalling daemon... done' || true
}

delete_samples() {
	[ -e current ] || return 0
	value=$({ rm -rf .reset && mv current .reset && rm -rf .reset; } 2>&1) ||
		die "Cannot delete $PWD/current: ${value##*: }"
}

reset_session() {
	choose_session
	enter_samples || return 0
	# On a full disk, the daemon can let go of its samples only once there is room.
	[ -z "$daemon" ] || try_dump || { delete_samples && dump; }
	delete_samples
	signal_daemon
}

save_session() {
	case $save_as in
	*/* | .* | current) die "Invalid session name \"$save_as\": give a plain name, with no directory part." ;;
	esac
	choose_session
	if enter_samples; then
		if [ -e "$save_as" ] || [ -L "$save_as" ]; then
			die "session $SESSION_DIR/samples/$save_as already exists"
		fi
		[ -z "$daemon" ] || dump
	fi
	if [ ! -d "$SESSION_DIR/samples/current" ]; then
		warn "$SESSION_DIR/samples/current doesn't exist: nothing to save"
		return
	fi
	value=$(mv current "./$save_as" 2>&1) || die "Cannot save the session: ${value##*: }"
	signal_daemon
}

write_snapshot() { poke snapshot "$save_as"; }

take_snapshot() {
	case $save_as in
	*[!A-Za-z0-9_.-]* | [.-]* | current | previous | previous-timeline)
		die "Invalid snapshot name \"$save_as\": use letters, digits, and _ . or - after the first."
		;;
	esac
	[ "${#save_as}" -le 63 ] || die "A snapshot's name has at most 63 characters."
	peek "$FS/timeline"
	[ "${daemon:+$value}" = latest ] || die 'A snapshot needs a daemon that was started with --timeline=SECONDS.'
	read_active_settings
	file=$SESSION_DIR/samples/$save_as
	if [ -e "$file" ] || [ -L "$file" ]; then die "session $file already exists"; fi
	# The driver takes one a second, and the dump waits until the daemon has seen this one.
	within 3 write_snapshot || die 'The driver is too busy with other snapshots.'
	try_dump || [ -f "$file/profile" ] || dump_failed
	[ -f "$file/profile" ] || die "The snapshot was not saved; see $SESSION_DIR/samples/oprofiled.log."
}
