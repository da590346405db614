# SPDX-License-Identifier: GPL-2.0
# Finding the daemon and other programs, and taking turns with other runs.

# look_at PID: sets $name, $parent and $born. False if it has ended.
look_at() {
	peek "/proc/$1/stat" || return
	name=${value#*\(}
	name=${name%\)*}
	# shellcheck disable=SC2086
	set -- ${value##*\) }
	parent=$2 born=${20}
	[ "$1" != Z ]
}

nap() { sleep 0.1 2>/dev/null || sleep 1; }

# within SECONDS COMMAND...: repeats it until it succeeds.
within() {
	peek /proc/uptime
	deadline=$((${value%%.*} + $1))
	shift
	until "$@"; do
		peek /proc/uptime
		[ "${value%%.*}" -le "$deadline" ] || return
		nap
	done
}

has_ended() { ! look_at "$1"; }

# Sets $daemon. Only the driver is believed: a pid in a file may be anyone's by now.
find_daemon() {
	daemon=
	has_reader || return 0
	daemon=$value name=unknown
	look_at "$daemon" && [ "$name" = opunwind ] && daemon=$parent && look_at "$daemon"
	[ "$name" != oprofiled ] || return 0
	other_reader="$FS/buffer is held by process $daemon ($name), which is not the daemon."
	daemon=
}

is_root() {
	while read -r key _ value _; do
		[ "$key" != Uid: ] || break
	done <"/proc/$$/status"
	[ "$value" = 0 ]
}

# locate PROGRAM: its path in $value.
locate() {
	for value in ${OPDIR:+"$OPDIR/$1"} "$here/$1"; do
		[ ! -x "$value" ] || return 0
	done
	value=$(command -v "$1")
}

need() { locate "$1" || die "Cannot find $1 in $here or on PATH."; }

# Runs queue up in a file, and the first that still lives holds the lock. So one
# that is killed leaves nothing stale, and busybox need not have flock.
# shellcheck disable=SC2094
first_in_queue() {
	while read -r pid started; do
		[ "$pid $started" != "$ticket" ] || return 0
		if look_at "$pid" && [ "$born" = "$started" ]; then
			grep -qx "$ticket" "$RUN/queue" || say "$ticket" >>"$RUN/queue"
			return 1
		fi
	done <"$RUN/queue"
	say "$ticket" >>"$RUN/queue" && first_in_queue
}

lock() {
	RUN=/dev/.oprofile
	if [ ! -d "$RUN" ]; then
		[ -d /run/oprofile ] || { [ -d /run ] && mkdir -p /run/oprofile 2>/dev/null; } &&
			RUN=/run/oprofile
		[ -d "$RUN" ] || mkdir -p "$RUN" 2>/dev/null
	fi
	look_at $$
	ticket="$$ $born"
	{ say "$ticket" >>"$RUN/queue"; } 2>/dev/null || die 'Neither /run nor /dev is writable.'
	within 120 first_in_queue || die "Another opcontrol, pid $pid, has been busy for two minutes."
	trap ': >"$RUN/queue"' EXIT
}
