# SPDX-License-Identifier: GPL-2.0
# operf and perf, with no option, on a script that imports a dozen modules and then works for a second.
variants=(arm64 armv7)

measure() {
	local python
	python=$("$RIG/../python/fetch" 3.11 "$(debian_arch "$1")")
	on_board "$1" --package linux-perf --add "$python:/" --append random.trust_bootloader=on <<-'GUEST'
		set -- python3 script.py 350
		python3 script.py 0
		bare script "$@"
		by_operf python '' "$@"
		by_perf python.perf '' "$@"
		bare brief python3 script.py 0
		by_operf brief.python '' python3 script.py 0
	GUEST
	figures <<-'AWK'
		beside_perf("python", slow_down("python", "script"), slow_down("python.perf", "script"))
		beside_perf("python.rate", rate("python", "script"), rate("python.perf", "script"))
		figure("brief.ms", r("brief") / 1e6)
		figure("brief.samples", r("brief.python.samples"))
	AWK
}
