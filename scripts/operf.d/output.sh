# SPDX-License-Identifier: GPL-2.0
# Where the profile goes: a session directory, or one file that is a compressed tar of one.

# A name that is taken by a device, pipe or link is written through. A file is replaced whole.
prepare_file() {
	[ ! -d "$output" ] || die "$output is a directory; --session-dir takes one"
	if [ -L "$output" ] || { [ -e "$output" ] && [ ! -f "$output" ]; }; then
		return
	fi
	value=$(mktemp -- "$output.XXXXXX" 2>&1) || die "cannot write $output: ${value##*: }"
	partial=$value
}

# Whatever can be refused is refused before the run.
prepare_output() {
	case $output in
	'') session=${session:-oprofile_data} && return ;;
	-)
		[ ! -t 1 ] || die 'the profile is not text: send it to a file or a pipe, such as | base64'
		exec 3>&1 >&2
		;;
	*) prepare_file ;;
	esac
	[ -z "$session" ] || return 0
	[ -z "$append" ] || die '--append with --output needs a --session-dir to add to'
	value=$(mktemp -d "${TMPDIR:-/tmp}/operf.XXXXXX" 2>&1) ||
		die "cannot make a directory in ${TMPDIR:-/tmp}: ${value##*: }; give --session-dir"
	scratch=$value session=$value
}

pack() { tar -C "$session" -czf - samples/current; }

# mktemp's file is private, and root's.
hand_over() {
	chmod "$(printf %o $((0666 & ~$(umask))))" -- "$partial"
	[ -z "${SUDO_UID:-}" ] || chown -h -- "$SUDO_UID${SUDO_GID:+:$SUDO_GID}" "$partial"
	mv -f -- "$partial" "$output"
}

write_file() {
	if [ "$output" = - ]; then
		pack >&3
	else
		pack >"${partial:-$output}" && { [ -z "$partial" ] || hand_over; }
	fi
}

write_output() {
	[ -n "$output" ] || return 0
	value=$(write_file 2>&1) && return
	keep_scratch
	[ "$output" != - ] || output='standard output'
	die "cannot write $output (${value##*: }); the profile is in $session"
}

# After a failure, if it holds samples or a daemon still has some to put there.
keep_scratch() { ! daemon_is_ours && [ ! -f "$session/samples/current/profile" ] || scratch=; }

remove_temporaries() { [ -z "$partial$scratch" ] || rm -rf -- ${partial:+"$partial"} ${scratch:+"$scratch"}; }
