# SPDX-License-Identifier: GPL-2.0
# A stack of sqlite3 under operf -g, and the longest handler. On armv7, its code has no tables.
variants=(arm64 armv7)

measure() {
	on_board "$1" "${SQLITE[@]}" --package lua5.4 <<-'GUEST'
		./orders 0
		bare orders ./orders 5
		by_operf first -g ./orders 5
		# Apart, since the timing has a cost.
		echo 1 >/sys/module/oprofile/parameters/time_every_sample
		by_operf timed.orders -g ./orders 1
		by_operf timed.lua -g lua5.4 numbers.lua 200
	GUEST
	figures <<-'AWK'
		figure("first", cost("first", "orders"))
		figure("longest.sqlite", r("timed.orders.longest"))
		figure("longest.lua", r("timed.lua.longest"))
	AWK
}
