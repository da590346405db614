# SPDX-License-Identifier: GPL-2.0
# Where the profile goes: a session directory, or one file that is a compressed tar of one.

# Whatever can be refused is refused before the run.
prepare_output() {
	case $output in
	'') session=${session:-oprofile_data} && return ;;
	-)
		[ ! -t 1 ] || die 'the profile is not text: send it to a file or a pipe, such as | base64'
		exec 3>&1 >&2
		;;
	*)
		[ ! -d "$output" ] || die "$output is a directory; --session-dir takes one"
		value=$("$oprofiled" --helper=check-output "$output" 2>&1) || die "cannot write $output: $value"
		;;
	esac
	command -v gzip >/dev/null || die '--output needs gzip'
	[ -z "$session" ] || return 0
	[ -z "$append" ] || die '--append with --output needs a --session-dir to add to'
	value=$(mktemp -d "${TMPDIR:-/tmp}/operf.XXXXXX" 2>&1) ||
		die "cannot make a directory in ${TMPDIR:-/tmp}: ${value##*: }; give --session-dir"
	scratch=$value session=$value
}

# A scratch directory is about to go, so its snapshots are packed too.
write_output() {
	[ -n "$output" ] || return 0
	[ -n "$scratch" ] || set -- current
	[ "$output" = - ] || exec 3>&1
	value=$("$oprofiled" --helper=pack "$output" "$session" "$@" 2>&1 >&3) && return
	cause=${value%%[[:cntrl:]]*}
	keep_scratch
	[ "$output" != - ] || output='standard output'
	die "cannot write $output (${cause##*: }); the profile is in $session"
}

# After a failure, if it holds samples or a daemon still has some to put there.
keep_scratch() {
	set +f
	set -- "$session"/samples/*/profile
	set -f
	! daemon_is_ours && [ ! -f "$1" ] || scratch=
}

remove_temporaries() { [ -z "$scratch" ] || rm -rf -- "$scratch"; }
