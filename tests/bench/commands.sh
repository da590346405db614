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
# The README's own commands.
ours sqlite.recipe 1000000 --callgraph=16 ./orders 10
theirs sqlite.recipe 1000000 '-a --call-graph=dwarf' ./orders 10
python3.11 pi.py 1 >/dev/null
darts='python3.11 pi.py 500000 >/dev/null'
bare python sh -c "$darts"
# What operf chooses for a command that is Python.
by_operf python --python=also sh -c "$darts"
theirs python 100000 '' sh -c "$darts"

bare brief ./orders 2
by_operf brief '' ./orders 2
theirs brief 100000 '' ./orders 2
