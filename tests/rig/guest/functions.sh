# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For scripts that run on a board.

# step NAME COMMAND...: keep its output and status as /out/NAME.{out,err,status}.
# The console shows the name, so a hang can be placed.
step() {
	step_name=$1
	shift
	echo "rig: step $step_name" >/dev/console
	step_status=0
	"$@" >"/out/$step_name.out" 2>"/out/$step_name.err" || step_status=$?
	echo "$step_status" >"/out/$step_name.status"
}

# load_profiler [PARAMETER...]: without opcontrol.
load_profiler() {
	insmod "$OPROFILE_KO" "$@" && mkdir -p /dev/oprofile &&
		mount -t "$(grep -o 'oprofilefs.*' /proc/filesystems | sort | tail -n 1)" nodev /dev/oprofile
}

unload_profiler() {
	umount /dev/oprofile && rmmod oprofile
}

# record NAME OPTIONS COMMAND...: profile COMMAND, as step NAME, into the session directory
# /out/NAME. The driver's last word on the run is kept there too, in "driver". Tests count on the
# fixed rates of --cpu-budget=off, 100,000 events or 1,000 Hz, unless OPTIONS give another.
RECORD_RATE=--cpu-budget=off
record() {
	record_name=$1 record_options=$2
	shift 2
	# shellcheck disable=SC2086
	opcontrol --transient --start "--session-dir=/out/$record_name" $RECORD_RATE $record_options \
		>"/out/$record_name.start" 2>&1 || { cat "/out/$record_name.start" && return 1; }
	step "$record_name" "$@"
	echo 0 >/dev/oprofile/enable
	driver_state >"/out/$record_name/driver"
	opcontrol --shutdown >/dev/null
}

# Lines of "FILE:TEXT".
driver_state() {
	(cd /dev/oprofile && grep -r '' active_source interrupt diagnosis stats | sed 's|^stats/||')
}

# Fails if kmemleak finds anything. An object is suspected only when two scans agree.
scan_for_leaks() {
	[ -e /sys/kernel/debug/kmemleak ] || mount -t debugfs debugfs /sys/kernel/debug
	for _ in 1 2; do sleep 6 && echo scan >/sys/kernel/debug/kmemleak || return; done
	cat /sys/kernel/debug/kmemleak >/out/leaks && cat /out/leaks && [ ! -s /out/leaks ]
}

# as_user SCRIPT: busybox may have no su.
as_user() { nsenter -S 1000 -G 1000 sh -c "$1"; }
