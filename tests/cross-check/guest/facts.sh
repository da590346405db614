# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the kernel says of a job, without the profiler. Builtins only, as this runs in the profile.

JOB_GROUP=/sys/fs/cgroup/job

# note MOMENT: adds "MOMENT CLOCK_MONOTONIC_NS JOB_CPU_US" to the file $FACTS.
note() {
	{ read -r _ && read -r _ && read -r _ _ now _; } </proc/timer_list
	read -r _ used <$JOB_GROUP/cpu.stat
	echo "$1 $now $used" >>"$FACTS"
}
