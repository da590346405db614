# SPDX-License-Identifier: GPL-2.0
# What --wall adds with ten active threads among many; and that a stopped profiler does nothing.

measure() {
	on_board arm64 --workload waits <<-'GUEST'
		for idle in 90 990; do
			by_opcontrol crowd$idle '--event=CPU_CYCLES:10000000 --callgraph=64' ./waits crowd 10000 $idle
			by_opcontrol wall$idle '--event=CPU_CYCLES:10000000 --wall' ./waits crowd 10000 $idle
		done

		activity() {
			awk '/arm-pmu|ctxt_switches/ { sum += $2 } END { print sum }' /proc/interrupts \
				"/proc/$(cat $FS/reader_pid)/status"
		}
		opcontrol --transient --start >/dev/null
		./forks 2
		opcontrol --stop >/dev/null
		sleep 1
		before=$(activity)
		./forks 2
		sleep 1300
		result stopped $(($(activity) - before))
	GUEST
	figures <<-'AWK'
		figure("threads100", added("wall90", "crowd90") / 1e8)
		figure("threads1000", added("wall990", "crowd990") / 1e8)
		figure("stopped", r("stopped"))
	AWK
}
