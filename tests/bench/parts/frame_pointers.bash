# SPDX-License-Identifier: GPL-2.0
# Stacks of twelve frames that all have frame pointers.

measure() {
	on_board arm64 --package linux-perf --workload loop <<-'GUEST'
		bare loop ./loop 1000
		by_opcontrol fp '--event=CPU_CYCLES:20000 --callgraph=64 --unwind=fp' ./loop 1000
		by_opcontrol auto '--event=CPU_CYCLES:20000 --callgraph=64' ./loop 1000
		by_perf perf '-a -g -e cycles -c 20000' ./loop 1000
	GUEST
	figures <<-'AWK'
		beside_perf("fp", cost("fp", "loop"), cost("perf", "loop"))
		beside_perf("auto", cost("auto", "loop"), cost("perf", "loop"))
	AWK
}
