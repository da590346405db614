#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# 5,000 processes of 5 ms each. Two programs take turns, so that a late look-up would show.

load ../lib/common
load ../lib/programs

RUNS=5000
# Two cycles a loop, and a cycle is a nanosecond.
LOOPS=2500000
COUNT=200000

# lands_right BOARD
lands_right() {
	local images due=$((RUNS * LOOPS / COUNT)) name
	mkdir -p "$WORK/programs" && cd "$WORK/programs" || return
	build "$ARM64" first shares.c -static
	build "$ARM64" second shares.c -static -Dsixty=second_sixty
	boot "$1" --timeout 3000 --add "$PWD:/work" <<-SCRIPT
		set -e
		opcontrol --start --event=CPU_CYCLES:$COUNT:0:0:1 --session-dir=/out/session
		for _ in \$(seq $((RUNS / 2))); do ./first $LOOPS; ./second $LOOPS; done
		opcontrol --shutdown
	SCRIPT
	for name in first second; do
		images=$(report session -n --separate=none --merge=lib "image:/work/$name")
		echo "# $1, $name: $(xargs <<<"$images"), of $due due" >&3
		assert_share "$(samples_of "$name" <<<"$images")" "$(total_samples <<<"$images")" 99.5..100 0.5
		assert_samples "$(samples_of "$name" <<<"$images")" "$due..$((due * 101 / 100))" $((RUNS / 2))
	done
	STRETCHES=$((RUNS / 2)) assert_shares "$(report session -n -l /work/first)" sixty=60 thirty=30 ten=10
	STRETCHES=$((RUNS / 2)) assert_shares "$(report session -n -l /work/second)" second_sixty=60 thirty=30 ten=10
}

@test "5,000 short runs on arm64-bare" { lands_right arm64-bare; }
@test "5,000 short runs on arm64-nmi" { lands_right arm64-nmi; }
