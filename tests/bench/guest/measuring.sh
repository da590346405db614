# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The start of each part's script on the board. Each result becomes a line of /out/results.
# A RUN's own result is the instructions that it took. "sampled" adds RUN.samples and others.
set -e
export FS=/dev/oprofile PYTHONHASHSEED=0

result() { echo "$1 $2" >>/out/results; }
progress() { echo "bench: $*" >/dev/console; }

# bare RUN COMMAND...
bare() { ./measure "$@" >/dev/null; }

# by_opcontrol RUN OPTIONS COMMAND...: the session is /out/RUN, and RUN.bytes its size.
by_opcontrol() {
	run=$1 options=$2
	shift 2
	progress "$run"
	# shellcheck disable=SC2086
	opcontrol --transient --start-daemon "--session-dir=/out/$run" $options >/dev/null
	./sampled "$run" "$@" >/dev/null
	opcontrol --shutdown >/dev/null
	result "$run.bytes" "$(wc -c <"/out/$run/samples/current/profile")"
}

# by_operf RUN OPTIONS COMMAND...
by_operf() {
	run=$1 options=$2
	shift 2
	progress "$run"
	# shellcheck disable=SC2086
	operf --top=0 --paused -d "/out/$run" $options ./sampled "$run" "$@" >/dev/null 2>said || { cat said && false; }
}

# by_perf RUN OPTIONS COMMAND...: it leaves perf.data. RUN.process.kb is perf's own memory.
by_perf() {
	run=$1 options=$2
	shift 2
	progress "$run"
	rm -f perf.data
	# shellcheck disable=SC2086
	./measure "$run.process" perf record -q -N -B $options -- ./sampled "$run" "$@" >/dev/null
	result "$run.bytes" "$(wc -c <perf.data)"
}

# Perf would otherwise drop samples at the highest rate used here.
if [ -e /proc/sys/kernel/perf_event_max_sample_rate ]; then
	echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
fi
# khugepaged would collapse pages at moments of its own, which moves a figure by several per cent.
pages=/sys/kernel/mm/transparent_hugepage/khugepaged/pages_to_scan
[ ! -e $pages ] || echo 1 >$pages
opcontrol --init
