# SPDX-License-Identifier: GPL-2.0
# For the suites on wall time, with tests/workloads/waits.c.

# record_waits BOARD [OPTION...]: sessions for suites/wall.bats.
record_waits() {
	boot "$@" --tools --workload waits <<'GUEST'
set -e
step shares operf -d /out/shares -F 100 --wall=250 ./waits shares 12000 100
step rivals operf -d /out/rivals -F 100 --wall=250 --own-waits=off ./waits rivals 12000
step unexplained operf ./waits shares 500
sleep 1000 &
step outlived operf -p $! sh -c "kill $! && sleep 1"
step late operf -d /out/late -F 100 --wall --timeline sh -c './waits late 4000 3 & sleep 0.5; echo 1 >/dev/oprofile/dump; wait'
record thinned '-F=100 --wall=1000 --cpu-limit=5 --unwind=fp' ./waits crowd 10000
driver_state >/out/thinned/driver
GUEST
}

# wall_samples SESSION PATTERN [ARG...]: of the folded stacks that match.
wall_samples() {
	report "$1" --format=folded event:WALL "${@:3}" 2>/dev/null |
		PATTERN=$2 awk '$0 ~ ENVIRON["PATTERN"] { n += $NF } END { print n + 0 }'
}

# assert_wall_shares [ARG...]: by stack, each down to the kernel function that blocks. The
# ranges allow half a point for waking late, and for the profiler's own work.
assert_wall_shares() {
	local total
	total=$(wall_samples shares '' thread:worker "$@")
	assert_samples "$total" 3000 1
	assert_share "$(wall_samples shares '^waits;[^[].*;worker;compute' "$@")" "$total" 19.5..20 3 120
	assert_share "$(wall_samples shares '^waits;[^[].*;worker;nap;.*nanosleep[^;]* [0-9]' state:asleep "$@")" \
		"$total" 49.5..50.1 3 120
	assert_share "$(wall_samples shares '^waits;[^[].*;worker;take_lock;.*;futex_wait[a-z_]* [0-9]' state:asleep "$@")" \
		"$total" 29.5..30.1 3 120
}

# Which of the two is running is a matter of chance at each sample, but one always is,
# once the daemon's turns are left out. Those are up to 4% of so slow a CPU.
assert_rivals_share_a_cpu() {
	local name
	for name in first second; do
		assert_share "$(wall_samples rivals '' thread:$name state:runnable)" \
			"$(wall_samples rivals '' thread:$name)" 50..50.3 5
	done
	assert_share "$(wall_samples rivals '' thread:first,second state:running)" \
		"$(wall_samples rivals '' thread:first,second)" 49.7..50 1 1
}

# assert_wall_time_is_whole SESSION PERIOD_NS: samples and losses come to the threads' lifetimes exactly.
assert_wall_time_is_whole() {
	assert_equal $(($(wall_samples "$1" '' state:all) + $(driver "$1" wall_lost))) $(($(driver "$1" thread_ns) / $2))
}

# assert_churn_is_true SESSION [ARG...]: none of its stacks joins what never called one another.
assert_churn_is_true() {
	assert_between "$(wall_samples "$1" ';brief_sleeper;nap;' "${@:2}")" 100 100000000
	assert_between "$(wall_samples "$1" ';brief_worker;compute' "${@:2}")" 100 100000000
	assert_equal "$(wall_samples "$1" 'brief_sleeper.*compute|brief_worker.*(nap|nanosleep)|churner.*(brief_|compute|nap)|compute.*nanosleep' "${@:2}")" 0
	assert_equal "$(wall_samples "$1" ';(nap|compute)[; ]' "${@:2}")" \
		"$(wall_samples "$1" '(;brief_sleeper|stack cut[^;]*);nap[; ]|(;brief_worker|stack cut[^;]*);compute[; ]' "${@:2}")"
}
