# SPDX-License-Identifier: GPL-2.0
# operf --wall on 3.3 seconds of Lua. On armv7, the unwinder's first sight of the code weighs on a shorter run.
variants=(armv7)

measure() {
	on_board "$1" --package lua5.4 <<-'GUEST'
		lua5.4 numbers.lua 1
		bare lua lua5.4 numbers.lua 5000
		by_operf wall --wall lua5.4 numbers.lua 5000
	GUEST
	figures <<-'AWK'
		figure("wall", slow_down("wall", "lua"))
		figure("wall.rate", rate("wall", "lua"))
	AWK
}
