# SPDX-License-Identifier: GPL-2.0
# Writing the settings to oprofilefs.

set_file() { poke "$1" "$2" || die "The driver refused $2 for $FS/$1."; }

set_counters() {
	n=0
	# shellcheck disable=SC2086
	set -- $resolved
	while [ -d "$FS/$n" ]; do
		set_file "$n/enabled" $(($# > 0))
		if [ $# -gt 0 ]; then
			for file in event count unit_mask kernel user extra; do
				shift
				[ ! -e "$FS/$n/$file" ] || set_file "$n/$file" "$1"
			done
			shift
		fi
		n=$((n + 1))
	done
	[ "$n" = 0 ] || [ $# = 0 ] || die "Not enough hardware counters. There are $n."
}

set_buffers() {
	[ "$CPU_BUF_SIZE" = 0 ] || set_file cpu_buffer_size "$CPU_BUF_SIZE"
	[ "$BUF_WATERSHED" = 0 ] || set_file buffer_watershed "$BUF_WATERSHED"
	[ "$BUF_SIZE" != 0 ] || return 0
	set_file buffer_size "$BUF_SIZE"
	peek "$FS/buffer_watershed"
	[ "$value" -lt "$BUF_SIZE" ] || set_file buffer_watershed $((BUF_SIZE / 4))
}

# set_setting FILE VALUE. The buffers' sizes wait for launch_daemon, which can take them back.
set_setting() {
	value=$2
	case $1 in
	*buffer_*) return ;;
	source) wanted_source ;;
	unwind) if locate opunwind; then value=$2; else value=fp; fi ;;
	esac
	set_file "$1" "$value"
}

set_driver() {
	set_setting ROW_FILE "$ROW_KEY"
	# A wait says little without the calls that led to it.
	[ "$WALL" = off ] || [ "$CALLGRAPH" != 0 ] || set_setting backtrace_depth 64
	set_counters
	set_file pid_filter 0
}

# Opening the buffer runs it.
run_self_test() { { true <"$FS/buffer"; } 2>/dev/null; }
