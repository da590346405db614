# SPDX-License-Identifier: GPL-2.0
# The Python package's exact counts, beside their peers and beside hooks that do nothing.
variants=(py311 py313)

measure() {
	local version=3.${1#py3} include
	"$RIG/../python/make-root" "$version" arm64 "$files/python"
	include=$("$RIG/../python/fetch" "$version" arm64)/usr/include
	aarch64-linux-gnu-gcc -O2 -DNDEBUG -fPIC -shared -isystem "$include/python$version" -idirafter "$include" \
		-o "$files/python/work/empty_hook.so" "$here/empty_hook.c"
	on_board arm64 --add "$files/python:/" --append random.trust_bootloader=on <<-'GUEST'
		# darts RUN ARG...: for what 40,000 darts add to a run with one. The first run writes bytecode.
		darts() {
			run=$1 && shift
			progress "$run"
			python3 "$@" 1 >/dev/null 2>&1
			bare "$run.few" python3 "$@" 1 2>/dev/null
			bare "$run.many" python3 "$@" 40001 2>/dev/null
		}
		darts bare monte_carlo.py
		darts calls -m oprofile --cpu --calls monte_carlo.py
		darts calls.peer -m cProfile monte_carlo.py
		darts calls.empty hooked.py calls
		darts lines -m oprofile --cpu -l monte_carlo.py
		darts lines.peer -m kernprof -l monte_carlo.py
		darts lines.empty hooked.py lines
	GUEST
	figures <<-'AWK'
		for (i = split("calls calls.peer calls.empty lines lines.peer lines.empty", runs); i; i--) {
			times[runs[i]] = added(runs[i] ".many", runs[i] ".few") / added("bare.many", "bare.few")
			figure(runs[i], times[runs[i]])
		}
		figure("calls.ratio", times["calls"] / times["calls.empty"])
		figure("lines.ratio", times["lines"] / times["lines.empty"])
	AWK
}
