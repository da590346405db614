# SPDX-License-Identifier: GPL-2.0
# Finding programs, and watching processes.

# look_at PID: sets $name and $born. False if it has ended.
look_at() {
	value=
	# A name may hold a line break.
	{ while read -r line; do value=$value$line; done <"/proc/$1/stat"; } 2>/dev/null
	[ -n "$value" ] || return
	name=${value#*\(}
	name=${name%\)*}
	# shellcheck disable=SC2086
	set -- ${value##*\) }
	# shellcheck disable=SC2034
	born=${20}
	# The first thread shows as a zombie if it ends before the others.
	[ "$1" != Z ] || [ "${18}" -gt 1 ]
}

has_ended() { ! look_at "$1"; }

# status_of PID FIELD: the words of that line of /proc/PID/status, in $value.
status_of() {
	while read -r word value; do
		[ "$word" != "$2:" ] || return 0
	done <"/proc/$1/status"
	return 1
} 2>/dev/null

is_root() {
	status_of $$ Uid || return
	# shellcheck disable=SC2086
	set -- $value
	[ "$2" = 0 ]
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

# daemon_died SESSION_DIR: whether a daemon ended there without removing its lock file, which
# only a sudden death does. If so, $value says what is known of the cause.
daemon_died() {
	peek "$1/lock" || return
	set -- "$1" "$value"
	case $2 in *[!0-9]*) return 1 ;; esac
	within 1 has_ended "$2" && [ -e "$1/lock" ] || return
	if dmesg 2>/dev/null | grep -qF "Killed process $2 (oprofiled)"; then
		value="the kernel's out-of-memory killer ended the daemon (pid $2), and its unsaved"
		value="$value samples are lost. Free some memory, or lower --memory-limit or --callgraph"
	else
		value="the daemon (pid $2) was killed or crashed, and its unsaved samples are lost;"
		value="$value see $1/samples/oprofiled.log"
	fi
}

case $0 in
/*) here=${0%/*} ;;
*) here=$PWD/$0 here=${here%/*} ;;
esac

# locate PROGRAM: its path in $value.
locate() {
	for value in ${OPDIR:+"$OPDIR/$1"} "$here/$1"; do
		[ ! -x "$value" ] || return 0
	done
	value=$(command -v "$1")
}
