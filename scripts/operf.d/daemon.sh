# SPDX-License-Identifier: GPL-2.0
# Starting the daemon, and leaving the board as it was found however the run ends.

daemon_is_ours() { has_reader && [ "$value" = "$reader" ]; }

# uninterrupted COMMAND...: cut short, it could leave any state, so Ctrl-C takes effect after it.
uninterrupted() (
	# shellcheck disable=SC2086
	trap '' $SIGNALS
	"$@"
)

start_daemon() {
	join_queue operf
	first_in_queue || die "the profiler is in use by another operf, process $holder"
	! has_reader ||
		die "the profiler is in use by process $value; opcontrol --shutdown ends its daemon"
	grep -qs -e '^oprofile ' -e ' oprofilefs ' /proc/modules /proc/mounts || finish=--deinit
	[ -z "$interrupted" ] || exit 130
	trap 'clean_up; remove_temporaries' EXIT
	# shellcheck disable=SC2086
	uninterrupted "$opcontrol" --transient --start-daemon "--command=$command_line" \
		"--session-dir=$session" "--separate=$separate" ${vmlinux:+"--vmlinux=$vmlinux"} \
		$settings >/dev/null || exit "$FAILED"
	has_reader
	reader=$value
}

explain_early_end() {
	if daemon_died "$session"; then
		failure=$value
	elif [ -f "$session/samples/current/profile" ]; then
		note 'the daemon was shut down during the run, and the profile ends there'
	else
		failure='the daemon was shut down before it had recorded anything'
	fi
}

# Leaves the reason for a failure in $failure.
stop_daemon() {
	daemon_is_ours && poke enable 0
	# shellcheck disable=SC2086
	trap '' $SIGNALS
	if daemon_is_ours; then
		# Only a dump shows that the samples are on disk: the daemon can die at any moment.
		[ -z "$recorded" ] || value=$("$opcontrol" --dump 2>&1) || failure=$value
	else
		[ -z "$reader" ] || explain_early_end
		# Another's daemon is left alone, and so is a driver that was there before.
		! has_reader && [ "$reader$finish" != --shutdown ] || return 0
	fi
	value=$("$opcontrol" "$finish" 2>&1) && return
	[ -z "$reader" ] || failure=${failure:-$value}
	# The daemon may have died in the middle of it.
	has_reader || "$opcontrol" "$finish" >/dev/null 2>&1
}

# The profile before the last is deleted only once there is a new one.
move_profiles_back() {
	rm -rf -- "$samples/.older"
	[ ! -e "$samples/previous" ] || mv -- "$samples/previous" "$samples/.older" || return
	mv -- "$samples/current" "$samples/previous"
}

set_last_profile_aside() {
	samples=$session/samples
	[ -z "$append" ] && [ -f "$samples/current/profile" ] || return 0
	uninterrupted move_profiles_back || exit "$FAILED"
	set_aside=1
}

# A daemon that could not save, as on a full disk, stays and will yet write the new profile.
settle_profiles() {
	[ -n "$set_aside" ] || return 0
	if daemon_is_ours || { [ -n "$recorded" ] && [ -f "$samples/current/profile" ]; }; then
		rm -rf -- "$samples/.older"
		return
	fi
	rm -rf -- "$samples/current"
	mv -- "$samples/previous" "$samples/current"
	[ ! -e "$samples/.older" ] || mv -- "$samples/.older" "$samples/previous"
}

clean_up() {
	failure=
	stop_daemon
	trap remove_temporaries EXIT
	settle_profiles
	empty_queue
	[ -n "$failure" ] || return 0
	keep_scratch
	remove_temporaries
	die "$failure"
}
