# SPDX-License-Identifier: GPL-2.0
# How long the run took, and how much of that was on a CPU. Both are in hundredths of a second.

# Sets $busy: the CPU time so far of what is profiled. A process that has ended leaves it as it was.
# With "quickly", a process that had no descendants is taken to have none still.
# shellcheck disable=SC2086
read_cpu_time() {
	if [ -n "$system_wide" ]; then
		peek /proc/stat && set -- $value && busy=$(($2 + $3 + $4 + $7 + $8))
	elif [ -n "$pid" ] && [ "${1:-} $family" != 'quickly 1' ]; then
		value=$("$oprofiled" --helper=cpu-time "$pid" 2>/dev/null) || return 0
		busy=${value% *} family=${value#* }
	elif peek "/proc/${pid:-$$}/stat"; then
		set -- ${value##*\) }
		busy=$((${14} + ${15}))
		[ -z "$pid" ] || busy=$((busy + ${12} + ${13}))
	fi
}

read_clock() {
	peek /proc/uptime
	value=${value%% *}
	clock=$((${value%.*} * 100 + 1${value#*.} - 100))
}

start_times() {
	read_cpu_time
	read_clock
	busy_before=$busy began=$clock
}

stop_times() {
	read_clock
	read_cpu_time
	elapsed=$((clock - began)) busy=$((busy > busy_before ? busy - busy_before : 0))
	# Each is rounded by itself, so one busy thread can seem to outrun the clock.
	[ "$busy" != $((elapsed + 1)) ] || elapsed=$busy
}

print_times() {
	share=$(((100 * busy + elapsed / 2) / (elapsed ? elapsed : 1)))
	printf '%d.%02d s elapsed, %d.%02d s on a CPU (%d%%)' $((elapsed / 100)) $((elapsed % 100)) \
		$((busy / 100)) $((busy % 100)) "$share"
	[ "$wall$system_wide" != off ] || [ "$share" -ge 50 ] || [ "$elapsed" -lt 20 ] ||
		printf '; operf --wall shows where the rest went'
	echo
} >&2
