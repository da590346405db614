# SPDX-License-Identifier: GPL-2.0
# Taking turns. Runs queue up in a file, and the first that still lives holds the lock. So
# one that is killed leaves nothing stale, and busybox need not have flock.

# Sets $RUN to the directory for what lasts until reboot.
find_state_directory() {
	RUN=/dev/.oprofile
	[ ! -d "$RUN" ] || return 0
	[ -d /run/oprofile ] || { [ -d /run ] && mkdir -p /run/oprofile 2>/dev/null; } &&
		RUN=/run/oprofile
	[ -d "$RUN" ] || mkdir -p "$RUN" 2>/dev/null
}

add_ticket() {
	{ printf '%s\n' "$ticket" >>"$queue"; } 2>/dev/null || die 'Neither /run nor /dev is writable.'
}

# join_queue NAME
join_queue() {
	find_state_directory
	look_at $$
	queue=$RUN/$1 ticket="$$ $born"
	add_ticket
}

# If not, $holder is the pid of the run that is.
# shellcheck disable=SC2094
first_in_queue() {
	while read -r holder since; do
		[ "$holder $since" != "$ticket" ] || return 0
		if look_at "$holder" && [ "$born" = "$since" ]; then
			grep -qx "$ticket" "$queue" || add_ticket
			return 1
		fi
	done <"$queue"
	add_ticket && first_in_queue
}

# For the holder. Those who wait add their tickets again.
empty_queue() { : >"$queue"; }
