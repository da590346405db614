# SPDX-License-Identifier: GPL-2.0
# The commands that users type, with no other option, beside perf's with none: on two seconds of Lua.
variants=(arm64 armv7)

measure() {
	on_board "$1" --package linux-perf --package lua5.4 <<-'GUEST'
		set -- lua5.4 numbers.lua 3000
		lua5.4 numbers.lua 1
		bare lua "$@"
		by_operf flat '' "$@"
		by_operf graph -g "$@"
		by_operf wall --wall "$@"
		by_opcontrol system --callgraph=16 "$@"
		by_perf flat.perf '' "$@"
		# These cost enough to show in a shorter run.
		set -- lua5.4 numbers.lua 300
		bare short "$@"
		by_perf graph.perf --call-graph=dwarf "$@"
		by_perf system.perf '-a --call-graph=dwarf' "$@"
	GUEST
	figures <<-'AWK'
		for (i = split("flat graph system", runs); i; i--) {
			run = runs[i]
			perfs = run == "flat" ? "lua" : "short"
			beside_perf(run, slow_down(run, "lua"), slow_down(run ".perf", perfs))
			beside_perf(run ".rate", rate(run, "lua"), rate(run ".perf", perfs))
		}
		figure("wall", slow_down("wall", "lua"))
		figure("wall.rate", rate("wall", "lua"))
	AWK
}
