# SPDX-License-Identifier: GPL-2.0
# The Python example, on a board.

PYTHON_FUNCTIONS='main|estimate|throw_dart|next_seed|is_inside'

# boot_python BOARD ARCH <SCRIPT
boot_python() {
	local python
	python=$("$STACKS/fetch" python "$2")
	install -Dp "$TOP/Documentation/examples/pi.py" "$PROGRAMS/pi.py"
	boot_programs "$1" --add "$python:/"
}

# ranking FILE: the example's functions in a pstats file, by cumulative time.
ranking() {
	python3 -c "import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats('cumtime').print_stats()" "$1" |
		grep -oE "pi.py:[0-9]+\(($PYTHON_FUNCTIONS)\)"
}

assert_python_stacks_whole() {
	assert_stacks pi 98 'next_seed .pi.py.' \
		'^python3.13;[^[].*;<module> .pi.py.;.*;main .pi.py.;.*;estimate .pi.py.;.*;throw_dart .pi.py.;.*;next_seed'
}
