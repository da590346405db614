# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the commands that users type cost, beside perf's, with their defaults. It follows measuring.sh.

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
}

typed sqlite ./orders 10
