# SPDX-License-Identifier: GPL-2.0
# Profiling beside a real-time task. Whatever waits for its CPU hangs, and the rig times out.

# beside_realtime_loop BOARD SOURCE...: prints how long each step took, and judges none by it.
# The source "wall" is the timer, with --wall.
beside_realtime_loop() {
	local source action selection
	OUT=$BATS_TEST_TMPDIR
	{ echo "SOURCES='${*:2}'" && cat; } <<'GUEST' | boot "$1" --cpus 2 --workload realtime
set -e
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
# A stall of the host can leave softirqs to this thread, and then RCU waits for it too.
./realtime 1 "$(grep -l '^ksoftirqd/1$' /proc/[0-9]*/comm | cut -d / -f 3)" &
# The 41st field is its policy.
until [ "$(cut -d ' ' -f 41 /proc/$!/stat)" = 1 ]; do :; done
timed() {
	read -r began _ </proc/uptime
	step "$@"
	awk -v name="$1" -v began="$began" '{ print name, $1 - began, "s" }' /proc/uptime
}
for source in $SOURCES; do
	timed "$source-load" opcontrol --init
	case $source in
	timer) options=--source=timer count=sample_stored ;;
	wall) options='--source=timer --timer-rate=100 --wall=500' count=wall_samples ;;
	*) options="--source=$source --event=cycles:1000000" count=sample_stored ;;
	esac
	timed "$source-start" opcontrol --transient --start --separate=cpu --session-dir="/out/$source" $options
	until [ "$(cat /dev/oprofile/stats/cpu1/$count)" -ge 200 ]; do sleep 0.1; done
	timed "$source-dump" opcontrol --dump
	timed "$source-stop" opcontrol --stop
	timed "$source-unload" opcontrol --deinit
done
kill $!
GUEST
	for source in "${@:2}"; do
		for action in load start dump stop unload; do
			load_step "$source-$action"
			assert_equal "$status" 0
		done
		selection=(cpu:1)
		[[ $source != wall ]] || selection+=(event:WALL state:running)
		assert_equal "$(symbols "$source" "${selection[@]}" | awk 'NR == 1 { print $NF }')" hold
	done
}
