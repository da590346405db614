# SPDX-License-Identifier: GPL-2.0
# --frequency, which stands for a count of cycles and a rate for the timer.

# Sets $khz to the speed that the driver's self-test measures, or to 0 if only the timer works.
measure_speed() {
	if no_reader; then
		resolved=
		set_driver
		run_self_test
	fi
	khz=0
	peek "$FS/active_source"
	case $value in pmu | perf) ;; *) return 0 ;; esac
	peek "$FS/cpu_khz"
	khz=${value:-0}
	[ "$khz" != 0 ] || die "--frequency: the CPU's speed is unknown, so give the event a count instead."
}

# The other events keep their counts.
apply_frequency() {
	measure_speed
	[ "$khz" != 0 ] || return 0
	# In two steps, as some shells have only 32 bits.
	count=$((khz / frequency))
	[ "$count" -lt 2147483 ] || die "--frequency: $frequency Hz is too low for this CPU's counters."
	count=$((count * 1000 + khz % frequency * 1000 / frequency))
	need ophelp
	ophelp=$value
	cycles=$("$ophelp" --get-default-event) || exit 1
	cycles=${cycles%%:*} given=${EVENTS:-$cycles} EVENTS='' found=''
	for event in $given; do
		value=$("$ophelp" --resolve "$event") || exit 1
		if [ "${value%%:*}" = "$cycles" ]; then
			case $new_events${event#"${event%%:*}"} in
			1:[0-9]*) die "$event has a count, so it does not go with --frequency." ;;
			esac
			value=${value%% *} found=1
			event=$cycles:$count:${value#*:*:}
		fi
		add_event "$event"
	done
	[ -n "$found" ] || die "--frequency is for $cycles. Give other events a count, as in ${given%%[: ]*}:100000."
}
