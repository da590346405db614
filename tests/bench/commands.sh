# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the commands that users type cost, beside perf's, with their defaults. It follows measuring.sh.

# typed WORKLOAD COMMAND...
typed() {
	workload=$1
	shift
	"$@"
	bare "$workload" "$@"
	by_operf "$workload.command" '' "$@"
	theirs "$workload.command" 100000 '' "$@"
	ours "$workload.system" 100000 '' "$@"
	theirs "$workload.system" 100000 -a "$@"
	by_operf "$workload.graph" -g "$@"
	theirs "$workload.graph" 1000000 --call-graph=dwarf "$@"
	# Apart, since the timing has a cost.
	echo 1 >/sys/module/oprofile/parameters/time_every_sample
	by_operf "$workload.timed" -g "$@"
	echo 0 >/sys/module/oprofile/parameters/time_every_sample
}

typed sqlite ./orders 10
typed lua lua5.4 numbers.lua 5000
bare brief ./orders 2
by_operf brief '' ./orders 2
theirs brief 100000 '' ./orders 2
