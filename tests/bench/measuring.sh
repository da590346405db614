# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The start of each benchmark's script on the board. Each figure becomes a line of /out/results.
set -e
FS=/dev/oprofile
PROFILE=/var/lib/oprofile/samples/current/profile

result() { echo "$1 $2" >>/out/results; }
progress() { echo "bench: $*" >/dev/console; }

bare() {
	name=$1
	shift
	./measure "$name.bare" "$@"
}

# ours NAME PERIOD OPTIONS COMMAND...
ours() {
	name=$1 period=$2 options=$3
	shift 3
	progress "$name, oprofile"
	opcontrol --reset
	# shellcheck disable=SC2086
	opcontrol --transient --start "--event=CPU_CYCLES:$period" $options >/dev/null
	read -r before <$FS/stats/interrupts
	./measure "$name.ours" --dump "$@"
	read -r after <$FS/stats/interrupts
	echo 0 >$FS/enable
	result "$name.ours.samples" $((after - before))
	result "$name.ours.locked" "$(cat $FS/stats/address_space_locked)"
	result "$name.ours.longest" "$(cat $FS/stats/longest_sample_ns)"
	result "$name.ours.daemon_kb" "$(awk '/^VmHWM/ { print $2 }' "/proc/$(cat $FS/reader_pid)/status")"
	opcontrol --shutdown >/dev/null
	result "$name.ours.bytes" "$(wc -c <$PROFILE)"
	[ -n "$options" ] || opreport -l --no-header >"/out/$name.ours.report" 2>/dev/null
}

# by_operf NAME OPTIONS COMMAND...
by_operf() {
	name=$1 options=$2
	shift 2
	progress "$name, operf"
	# shellcheck disable=SC2016,SC2086
	operf --top=0 -d "/out/$name" $options sh -c 'name=$1 stats=/dev/oprofile/stats && shift
		read -r before <$stats/interrupts
		./measure "$name.ours" --dump "$@" || exit
		read -r after <$stats/interrupts
		echo "$name.ours.samples $((after - before))"
		echo "$name.ours.longest $(cat $stats/longest_sample_ns)"
		echo "$name.ours.lost $(cat $stats/sample_lost_overflow)"' sh "$name" "$@" >said 2>/dev/null
	cat said >>/out/results
}

# theirs NAME PERIOD OPTIONS COMMAND...
theirs() {
	name=$1 period=$2 options=$3
	shift 3
	progress "$name, perf"
	rm -f perf.data
	# shellcheck disable=SC2086
	./measure "$name.perf.process" perf record -q -N -e cycles -c "$period" $options -- \
		./measure "$name.perf" "$@"
	result "$name.perf.samples" "$(perf report --stats | awk '/SAMPLE events/ { print $3; exit }')"
	result "$name.perf.bytes" "$(wc -c <perf.data)"
}

# Perf would otherwise drop samples at the highest rate used here.
echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
# khugepaged would collapse pages at moments of its own, which moves a figure by several per cent.
pages=/sys/kernel/mm/transparent_hugepage/khugepaged/pages_to_scan
[ ! -e $pages ] || echo 1 >$pages
opcontrol --init
