# SPDX-License-Identifier: GPL-2.0
# --rotate on a board that is never idle, once the unwinder has read sqlite3's tables.
variants=(armv7)

measure() {
	on_board "$1" "${SQLITE[@]}" <<-'GUEST'
		./orders 0
		bare orders ./orders 4
		opcontrol --transient --start --rotate=3600 >/dev/null
		./orders 2
		opcontrol --stop >/dev/null
		opcontrol --start >/dev/null
		./sampled rotating ./orders 4
		opcontrol --shutdown >/dev/null
	GUEST
	figures <<-'AWK'
		figure("slow_down", slow_down("rotating", "orders"))
		figure("rate", rate("rotating", "orders"))
	AWK
}
