# SPDX-License-Identifier: GPL-2.0
# A flat sample, at perf's period; whether the two agree; and what a timeline adds.

measure() {
	on_board arm64 "${SQLITE[@]}" --package linux-perf --workload loop <<-'GUEST'
		./forks 1
		for workload in 'loop 1000' 'orders 6' 'forks 400'; do
			set -- $workload
			bare $1 ./$workload
			by_opcontrol $1.ours --event=CPU_CYCLES:20000 ./$workload
			by_perf $1.perf '-a -e cycles -c 20000' ./$workload
			perf report --stdio -q -g none --no-children --sort symbol >/out/$1.perf.report 2>/dev/null
		done
		by_opcontrol timed '--event=CPU_CYCLES:20000 --timeline' ./orders 6
		result timeline.bytes "$(wc -c </out/timed/samples/current/timeline)"
		by_opcontrol threads --event=CPU_CYCLES:100000 ./loop 100 4
	GUEST
	for name in loop orders forks; do
		opreport -l --no-header --session-dir="$files/$name.ours" --root="$files/root" \
			>"$files/$name.ours.report" 2>/dev/null
		result "$name.gap" "$("$here/widest-gap" "$files/$name".{ours,perf}.report || echo 100)"
	done
	figures <<-'AWK'
		for (i = split("loop orders forks", names); i; i--) {
			name = names[i]
			beside_perf(name, cost(name ".ours", name), cost(name ".perf", name))
			apart = 100 * (r(name ".ours.samples") / r(name ".perf.samples") - 1)
			figure(name ".samples_apart", apart < 0 ? -apart : apart)
			figure(name ".widest_gap", r(name ".gap"))
		}
		figure("timeline", cost("timed", "orders") - cost("orders.ours", "orders"))
		figure("timeline.bytes", r("timeline.bytes") / r("timed.samples"))
		figure("threads.locked", 100 * r("threads.locked") / r("threads.samples"))
	AWK
}
