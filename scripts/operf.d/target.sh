# SPDX-License-Identifier: GPL-2.0
# What is profiled: checking it, and running or watching it.

# Descendants are profiled too, so a server with workers of the same name counts as one.
find_by_name() {
	wanted=$pid
	case $wanted in -*) die "--pid needs a number or a program's name, not \"$wanted\"" ;; esac
	pid=$("$oprofiled" --helper=find "$wanted") || exit "$FAILED"
	case $pid in
	'') die "no process is called \"$wanted\"" ;;
	*' '*) die "several processes are called \"$wanted\"; give one of their pids: $pid" ;;
	esac
}

# Turns $pid, which may be a name or a thread's id, into that of a process.
find_process() {
	case $pid in *[!0-9]*) find_by_name ;; esac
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

# Whatever is run may start Python, which then gets its frames beside what a flat profile always has.
choose_python() {
	[ "$python$system_wide" != auto ] || python=also
	[ "$python" = auto ] || add_setting "--python=$python"
}

check_target() {
	[ -z "$pid" ] || [ -z "$system_wide" ] || die '--pid does not go with --system-wide'
	[ -n "$pid$system_wide" ] || [ $# -gt 0 ] || die 'give a command, --pid or --system-wide; see --help'
	[ -z "$pid" ] || find_process
	[ $# = 0 ] || check_command "$1"
}

# run_command FS NO_FILTER NO_START COMMAND...: the flags are empty or not.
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
		read_cpu_time quickly
		sleep 1
	done
}
