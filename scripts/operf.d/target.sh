# SPDX-License-Identifier: GPL-2.0
# What is profiled: checking it, and running or watching it.

# Sets $pid to the process that thread $pid belongs to, as the driver filters by process.
find_process() {
	status_of "$pid" Tgid || die "there is no process $pid"
	[ "$value" = "$pid" ] || note "$pid is a thread, so its whole process, $value, is profiled"
	pid=$value
	look_at "$pid" || die "there is no process $pid"
	target_born=$born
}

# A pid can be used again.
target_lives() { [ -z "$pid" ] || { look_at "$pid" && [ "$born" = "$target_born" ]; }; }

# With the statuses that a shell gives.
check_command() {
	case $1 in
	*/*)
		[ ! -f "$1" ] || [ ! -x "$1" ] || return 0
		[ ! -e "$1" ] || { note "$1: not an executable file"; exit 126; }
		;;
	*) ! command -v -- "$1" >/dev/null || return 0 ;;
	esac
	note "$1: command not found"
	exit 127
}

check_target() {
	if [ -n "$pid" ]; then
		[ -z "$system_wide${1+command}" ] || die '--pid goes with neither --system-wide nor a command'
		find_process
	elif [ $# = 0 ]; then
		[ -n "$system_wide" ] || die 'give a command, --pid or --system-wide; see --help'
	else
		check_command "$1"
	fi
}

# The command takes the place of a shell that has named itself to the driver. It gets the
# environment that operf got, though operf has variables of its own with the same names.
run_command() (
	command eval "$environment" 2>/dev/null
	# shellcheck disable=SC2016
	exec sh -c '[ -n "$2" ] || echo $$ >"$1/pid_filter" || exit 125
		[ -n "$3" ] || echo 1 >"$1/enable" || exit 125
		shift 3
		exec "$@"' operf "$@"
)

check_target_lives() { target_lives || die "process $pid ended before profiling began"; }

start_watching() {
	poke pid_filter "${pid:-0}" && { [ -n "$paused" ] || poke enable 1; } && return
	check_target_lives
	die 'the driver could not start sampling; see opcontrol --diagnose'
}

watch() {
	while [ -z "$interrupted" ] && target_lives && daemon_is_ours; do
		sleep 1
	done
}
