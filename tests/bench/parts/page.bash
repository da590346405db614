# SPDX-License-Identifier: GPL-2.0
# The HTML report of 100,000 stacks on a timeline. Each time is the median of five, and runs until
# the browser has painted.
variants=(host)

measure() {
	"$RIG/../page/make-large" "$build/host/bin" "$files/large"
	opreport --session-dir="$files/large" --format=html -o "$files/large.html" 2>/dev/null
	result bytes "$(stat -c %s "$files/large.html")"
	for _ in 1 2 3 4 5; do
		cat <<-'SCRIPT'
			open
			print `open_ms ${Math.round(performance.now())}`
			print addEventListener("pointerup", () => window.began = performance.now(), true) ?? ""
			drag across(0.25, 0.75)
			print `range_ms ${Math.round(performance.now() - window.began)}`
		SCRIPT
	done | "$RIG/../page/browse" "$files/large.html" | sort -k1,1 -k2n | awk 'NF && ++seen[$1] == 3' >>"$files/results"
	figures <<-'AWK'
		figure("mb", r("bytes") / 1e6)
		figure("open_s", r("open_ms") / 1000)
		figure("range_s", r("range_ms") / 1000)
	AWK
}
