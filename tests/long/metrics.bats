#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# --metrics through the real Arm driver, with three counters, on code whose miss rates are known.

load ../lib/common

setup_file() {
	for board in arm64-bare armv7; do
		boot $board --out "$OUT/$board" --test-build known-misses --workload misses --timeout 120 <<-'GUEST'
			load_profiler types=arm/armv8-ca72
			[ "$(uname -m)" = aarch64 ] || { unload_profiler && load_profiler; }
			step phases operf --metrics -d /out/phases ./misses 300000000 4 4
			# Three functions for three groups of events, each for as long as a turn.
			turn=$(sed -n 's/.*take turns in 3 groups, for about \([0-9]*\) ns.*/\1/p' /dev/oprofile/diagnosis)
			step periodic operf --metrics -d /out/periodic ./misses "$turn" $((900000000 / turn)) 3
			step counted ocount --source=pmu --metrics --json -f /out/counted.json ./misses 200000000 1 1
			step bare ./misses 100000000 4 4
		GUEST
	done
}

# judge SESSION FUNCTION...
judge() { OUT=$OUT/${1%/*} report "${1#*/}" --format=json 2>/dev/null | "$TOP/tests/lib/judge-metrics.py" "${@:2}"; }

@test "each function's rates are within 10% or their margins, and its verdict is right" {
	judge arm64-bare/phases chase guess stride sum
	judge armv7/phases chase guess stride sum
}

@test "work that is periodic with the turns does not bias them" {
	judge arm64-bare/periodic chase guess stride
	judge armv7/periodic chase guess stride
}

@test "it slows the work down by less than 2%" {
	local board name
	for board in arm64-bare armv7; do
		for name in phases periodic; do
			assert_between "$(awk '{ speed[NR] = $1 / $2 } END { print 100 * (speed[1] / speed[2] - 1) }' \
				"$OUT/$board"/{bare,"$name"}.out)" 0.5 2
		done
	done
}

@test "event numbers and formulas are perf's, where it has them" {
	"$TOP/tests/lib/metrics-in-kernel.py" "$(rig_call kernel_source 6.12)" "$TOP/userland/lib/profile/formulas.def"
}

@test "ocount gives the same rates" {
	local board rate
	for board in arm64-bare armv7; do
		rate=$(python3 -c 'import json, sys
print(*(ratio["value"] for ratio in json.load(sys.stdin)["ratios"] if ratio["name"].startswith("L2D_CACHE_REFILL in")))' \
			<"$OUT/$board/counted.json")
		assert_near "$rate" 41 2
	done
}
