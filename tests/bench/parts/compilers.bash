# SPDX-License-Identifier: GPL-2.0
# The percentage of a program's instructions that its profile saves, on a script that was not profiled.
variants=(lua sqlite3)

measure() {
	"$RIG/../compilers/run" "$1" "$files" >"$files/results"
	figures <<-'AWK'
		figure("sampled", -slow_down("sampled", "plain"))
		figure("bolted", -slow_down("bolted", "plain"))
	AWK
}
