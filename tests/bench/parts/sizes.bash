# SPDX-License-Identifier: GPL-2.0
# The session, the daemon, the report and the recorder, beside perf's; and how the first three grow.

kilobytes() { echo $(($(cat "$@" | wc -c) / 1024)); }

# ophelp and ocount are links to oprofiled.
recorder_size() {
	mkdir "$files/recorder"
	cp "$("$RIG/board" arm64 --print programs)"/{oprofiled,opcontrol,operf} \
		"$("$RIG/board" arm64 --print module)" "$files/recorder"
	aarch64-linux-gnu-strip "$files/recorder/oprofiled"
	aarch64-linux-gnu-strip --strip-unneeded "$files/recorder/oprofile.ko"
	kilobytes "$files"/recorder/*
}

# needed_by FILE: it, and the libraries that it loads apart from libc's.
needed_by() {
	local name
	echo "$1"
	for name in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | grep -vE '^(lib[cm]\.so|ld-)'); do
		needed_by "$(find "$files"/root/{usr/,}lib -name "$name" -print -quit)"
	done
}

measure() {
	local perf_files
	on_board arm64 "${SQLITE[@]}" --package linux-perf --workload capture <<-'GUEST'
		by_opcontrol ours --event=CPU_CYCLES:10000 ./orders 3
		./measure report opreport -l --session-dir=/out/ours >/dev/null 2>&1
		by_perf perf '-a -z -e cycles -c 10000' ./orders 3
		./measure report.perf perf report --stdio >/dev/null 2>&1
		for shape in 'stacks 10000 10' 'stacks10 100000 10' 'images 1000 1000' 'images10 10000 10000'; do
			set -- $shape
			./capture "$2" "$3" 8 >raw
			./measure "$1.daemon" oprofiled --replay raw --session-dir="$1" >/dev/null
			./measure "$1.report" opreport -l --session-dir="$1" >/dev/null 2>&1
		done
	GUEST
	mapfile -t perf_files < <(needed_by "$files/root/usr/bin/perf" | sort -u)
	result recorder "$(recorder_size)"
	result recorder.perf "$(kilobytes "${perf_files[@]}")"
	# perf -z also samples its own compressing, so its file is scaled to our number of samples.
	figures <<-'AWK'
		beside_perf("session", r("ours.bytes") / 1000, r("perf.bytes") / 1000 * r("ours.samples") / r("perf.samples"))
		beside_perf("memory", r("ours.daemon_kb"), r("perf.process.kb"))
		beside_perf("report", r("report") / 1e6, r("report.perf") / 1e6)
		beside_perf("recorder", r("recorder"), r("recorder.perf"))
		for (i = split("stacks.daemon stacks.report images.daemon images.report", names); i; i--) {
			split(names[i], words, ".")
			figure("growth." names[i], r(words[1] "10." words[2]) / r(names[i]))
		}
	AWK
}
