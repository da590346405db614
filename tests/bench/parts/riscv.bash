# SPDX-License-Identifier: GPL-2.0
# A flat sample, and the commands that users type, on Debian's RISC-V kernel. Its own driver holds the
# counters, so ours come through perf. A second boot leaves that driver out, and we program them.
variants=(riscv64)

measure() {
	local runs
	runs=$(
		cat <<-'GUEST'
			lua5.4 numbers.lua 1
			bare $source.short lua5.4 numbers.lua 300
			bare $source.lua lua5.4 numbers.lua 3000
			by_operf $source.graph -g lua5.4 numbers.lua 3000
			bare $source.loop ./loop 500
			by_operf $source.sample --event=CPU_CYCLES:50000 ./loop 500
			[ "$(cat $FS/active_source)" = $source ]
		GUEST
	)
	on_board "$1" --package lua5.4 --workload loop --append initcall_blacklist=pmu_sbi_devinit <<<"source=pmu; $runs"
	mv "$files/results" "$files/direct"
	on_board "$1" --package lua5.4 --workload loop --package linux-perf <<-GUEST
		source=perf; $runs
		by_perf theirs.sample '-e cycles -c 50000' ./loop 500
		by_perf theirs.graph --call-graph=dwarf lua5.4 numbers.lua 300
	GUEST
	cat "$files/direct" >>"$files/results"
	figures <<-'AWK'
		for (i = split("pmu perf", sources); i; i--) {
			source = sources[i]
			beside_perf(source ".sample", cost(source ".sample", source ".loop"), cost("theirs.sample", "perf.loop"))
			beside_perf(source ".graph", slow_down(source ".graph", source ".lua"), slow_down("theirs.graph", "perf.short"))
			beside_perf(source ".rate", rate(source ".graph", source ".lua"), rate("theirs.graph", "perf.short"))
		}
	AWK
}
