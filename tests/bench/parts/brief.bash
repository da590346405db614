# SPDX-License-Identifier: GPL-2.0
# A run of about 7,000 samples, which has its dump and many new addresses to pay for.
variants=(arm64 armv7)

measure() {
	on_board "$1" "${SQLITE[@]}" --package linux-perf <<-'GUEST'
		./orders 0
		bare orders ./orders 2
		by_operf ours --event=CPU_CYCLES:100000 ./orders 2
		by_perf perf '-e cycles -c 100000' ./orders 2
	GUEST
	figures <<<'beside_perf("sample", cost("ours", "orders"), cost("perf", "orders"))'
}
