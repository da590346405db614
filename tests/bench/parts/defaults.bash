# SPDX-License-Identifier: GPL-2.0
# The commands that users type, with no other option, beside perf's with none.
variants=(arm64 armv7)

measure() {
	local python
	python=$("$RIG/../python/fetch" 3.11 "$(debian_arch "$1")")
	on_board "$1" --package linux-perf --package lua5.4 --add "$python:/" <<-'GUEST'
		set -- lua5.4 numbers.lua 3000
		lua5.4 numbers.lua 1
		bare lua "$@"
		by_operf flat '' "$@"
		by_operf graph -g "$@"
		by_operf wall --wall "$@"
		by_opcontrol system --callgraph=16 "$@"
		by_perf flat.perf '' "$@"
		by_perf graph.perf --call-graph=dwarf "$@"
		by_perf system.perf '-a --call-graph=dwarf' "$@"

		set -- python3 script.py 300
		python3 script.py 0
		bare script "$@"
		by_operf python '' "$@"
		by_perf python.perf '' "$@"
		bare brief python3 script.py 0
		by_operf brief.python '' python3 script.py 0
	GUEST
	figures <<-'AWK'
		for (i = split("flat graph system python", runs); i; i--) {
			run = runs[i]
			bare = run == "python" ? "script" : "lua"
			beside_perf(run, slow_down(run, bare), slow_down(run ".perf", bare))
			beside_perf(run ".rate", rate(run, bare), rate(run ".perf", bare))
		}
		figure("wall", slow_down("wall", "lua"))
		figure("wall.rate", rate("wall", "lua"))
		figure("brief.ms", r("brief") / 1e6)
		figure("brief.samples", r("brief.python.samples"))
	AWK
}
