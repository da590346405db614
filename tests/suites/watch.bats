#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opreport --watch on a 32-bit board, in a pipe and on its serial line.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/programs

setup_file() {
	mkdir -p "$WORK/programs" && cd "$WORK/programs" || return
	build "$ARM" earlier shares.c -Dsixty=earlier_work
	build "$ARM" later shares.c -Dsixty=later_work
	boot armv7 --tools --package bsdutils --add "$PWD:/work" <<-'SCRIPT'
		step stopped opreport --watch
		opcontrol --start --event=CPU_CYCLES:200000
		./earlier 200000000
		./later 4000000000 &
		step piped opreport --watch=0.2 --iterations=2
		stty -F /dev/console -g >/out/modes-before
		TERM=vt100 setsid cttyhack opreport --watch=0.2 --iterations=2 </dev/console >/dev/console
		stty -F /dev/console -g >/out/modes-after
		step interrupted timeout -s INT 1 opreport --watch=0.2
		kill $!
		mkdir /dev/pts && mount -t devpts devpts /dev/pts
		{ sleep 1 && printf t && sleep 1 && printf q && sleep 5; } |
			step keys timeout 5 script -qec 'opreport --watch=0.2' /dev/null
		opcontrol --shutdown
	SCRIPT
}

@test "with no profiler running, it says how to start one" {
	load_step stopped
	assert_equal "$status" 1
	assert_contains "$stderr" "opcontrol --start"
}

@test "each screen shows only what ran since the last, as plain text in a pipe" {
	load_step piped
	assert_equal "$status" 0
	assert_equal "$(grep -c 'samples since the last screen' <<<"$output")" 2
	assert_equal "$(grep -A1 '^samples' <<<"$output" | grep -c ' later_work$')" 2
	assert_lacks "$output" earlier_work
	assert_lacks "$output" $'\033'
}

@test "on a serial line it redraws within 80 by 24 with VT100 codes, and restores the line" {
	local screen
	screen=$(awk -v RS='\033\\[H' '/later_work/ { print; exit }' "$OUT/console.log" | sed '/\o033\[J/Q')
	assert_contains "$screen" "t: totals, q: quit"
	screen=${screen//$'\033[K'/}
	assert_lacks "$screen" $'\033'
	assert_between "$(wc -l <<<"$screen")" 4 23
	assert_between "$(wc -L <<<"$screen")" 40 79
	cmp "$OUT/modes-before" "$OUT/modes-after"
}

@test "t turns to the totals, and q quits" {
	load_step keys
	assert_equal "$status" 0
	assert_lacks "${output%%samples in all*}" earlier_work
	assert_contains "${output#*samples in all}" earlier_work
}

@test "Ctrl-C ends it cleanly" {
	load_step interrupted
	assert_equal "$status" 0
	assert_contains "$output" later_work
}
