#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Half an hour of call graphs on two CPUs, with bursts of short-lived processes.

load ../lib/common

MINUTES=30
# The daemon grows with each new stack up to its limit, so that is set to be reached early.
MEMORY_LIMIT_KB=512

setup_file() {
	boot arm64 --cpus 2 --timeout $((MINUTES * 60 + 1200)) --tools --workload churn --workload split <<GUEST
set -e
kilobytes() { awk -v key="^(\$1):" '\$0 ~ key { sum += \$2 } END { print sum }' "\$2"; }
soak() {
	for half_minute in \$(seq $((MINUTES * 2))); do
		sleep 30 &
		./churn 3
		./split 500 >/dev/null
		wait
		echo "\$half_minute \$(kilobytes VmRSS "/proc/\$(pidof oprofiled)/status")" \
			"\$(kilobytes VmRSS "\$(grep -lx opunwind /proc/[0-9]*/comm | sed 's/comm/status/')")" \
			"\$(kilobytes 'SUnreclaim|VmallocUsed|Percpu' /proc/meminfo)" \
			"\$(kilobytes VmHWM "/proc/\$(pidof oprofiled)/status")"
	done
}
record soak '--event=CPU_CYCLES:4000000 --callgraph=32 --save-interval=60 --memory-limit=$MEMORY_LIMIT_KB' soak
opcontrol --deinit
GUEST
}

# peak COLUMN THIRD: its highest value in that third of the run.
peak() {
	awk -v column="$1" -v third="$2" -v rows=$((MINUTES * 2)) \
		'int(($1 - 1) * 3 / rows) + 1 == third && $column > peak { peak = $column } END { print peak }' \
		"$OUT/soak.out"
}

# daemon_median THIRD. A save briefly takes more, and a reading lands in one only by chance.
daemon_median() {
	local rows=$((MINUTES * 2 / 3))
	head -n $((rows * $1)) "$OUT/soak.out" | tail -n $rows | cut -d' ' -f2 | sort -n | sed -n "$((rows / 2))p"
}

@test "the daemon's, the unwinder's and the kernel's memory stay flat" {
	assert_equal "$(wc -l <"$OUT/soak.out")" $((MINUTES * 2))
	for column in 2 3 4 5; do
		echo "# KB at its peak in each third: $(peak $column 1) $(peak $column 2) $(peak $column 3)" >&3
	done
	assert_between "$(daemon_median 3)" 1 $(($(daemon_median 2) + 256))
	# Column 5 is the daemon's peak as the kernel keeps it, which misses no save. It may lag by 256 KB.
	for column in 3 4 5; do
		assert_between "$(peak $column 3)" 1 $(($(peak $column 2) + 512))
	done
	assert_between "$(peak 2 3)" 1 $((MEMORY_LIMIT_KB + 2048))
}

@test "every sample is accounted for" {
	echo "# $(driver soak sample_received) received, $(driver soak sample_stored) stored" >&3
	assert_between "$(driver soak sample_received)" 100000 100000000
	assert_accounted soak
}
