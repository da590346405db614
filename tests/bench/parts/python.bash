# SPDX-License-Identifier: GPL-2.0
# A sample of Python's frames, and what the package adds to a program.
variants=(arm64 armv7)

measure() {
	"$RIG/../python/make-root" 3.11 "$(debian_arch "$1")" "$files/python"
	on_board "$1" --add "$files/python:/" --append random.trust_bootloader=on <<-'GUEST'
		python3 unparse.py 0
		bare unparse python3 unparse.py 2
		by_operf deep --event=CPU_CYCLES:240000 python3 unparse.py 2
		python3 imports.py 1 >/dev/null
		python3 imports.py 1 | sed -n 's/^main /imports /p' >>/out/results
		python3 -m oprofile imports.py 1 2>/dev/null | sed -n 's/^main /imports.package /p' >>/out/results
	GUEST
	opreport --session-dir="$files/deep" --root="$files/root" --format=folded --fold-python 2>/dev/null |
		awk -F';' '{ count = $NF; sub(/.* /, "", count); frames += count * (NF - 1); all += count }
			END { print "depth", frames / all }' >>"$files/results"
	figures <<-'AWK'
		figure("deep", cost("deep", "unparse"))
		figure("deep.frames", r("depth"))
		figure("package.imports", slow_down("imports.package", "imports"))
	AWK
}
