# SPDX-License-Identifier: GPL-2.0
# A stack of sqlite3 once the unwinder has seen a minute's: 31,000, here taken in a few seconds.
variants=(armv7)

measure() {
	on_board "$1" "${SQLITE[@]}" <<-'GUEST'
		./orders 0
		bare orders ./orders 1
		operf --top=0 -d /tmp/session -g --event=CPU_CYCLES:120000 --cpu-limit=50 sh -ec '
			stored=/dev/oprofile/stats/sample_stored
			while [ "$(cat $stored)" -lt 31000 ]; do ./orders 1; done
			before=$(cat $stored)
			./measure later ./orders 1
			echo later.samples $(($(cat $stored) - before)) >>/out/results
			./measure dump --dump true
			echo dump.samples "$(cat $stored)" >>/out/results
			echo throttled "$(cat /dev/oprofile/stats/sample_throttled)" >>/out/results' 2>/dev/null
	GUEST
	figures <<-'AWK'
		figure("stack", cost("later", "orders") + r("dump") / r("dump.samples"))
		figure("throttled", r("throttled"))
	AWK
}
