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
		mount -t oprofilefs nodev /dev/oprofile
}

unload_profiler() {
	umount /dev/oprofile && rmmod oprofile
}
