#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opcheck passes on every board, and fails where a recording is wrong.

load ../lib/common

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# The host can stall a board that follows its clock, and opcheck rightly objects to the timer's lost
# periods. With those, at 4,200 a second, the total must be within opcheck's own 5%.
was_stalled() {
	awk '$1 == "totals" && $2 == "WRONG" && (lost = $(NF - 2)) {
		found = $3 <= 1.05 * $7 && $3 + lost / 4200 >= 0.95 * $7
	} END { exit !found }' <<<"$output"
}

passes() {
	local options=(--shift 3) seconds=5 right='0 4'
	case $1 in
	# Its kernel is slow enough, and kmemleak's scan would take the CPU for seconds.
	arm64-debug) options=(--append kmemleak=off) seconds=2 ;;
	# With a shift, QEMU's overflow interrupt comes that many times too late.
	riscv64*) options=() seconds=1 ;;
	orangepi) options+=(--in-turns) ;;
	mips*) options=() ;;
	esac
	boot "$1" --tools "${options[@]}" <<<"step check opcheck --seconds=$seconds" || return
	load_step check
	if [[ $1 == mips* ]] && was_stalled; then right='3 3'; fi
	assert_equal "$1 $status $(grep -cE '^(shares|totals|stacks|clock) +(ok|none) ' <<<"$output")" "$1 $right"
}

@test "it passes on every board, or on those in \$BOARDS" {
	local board failed=''
	for board in ${BOARDS:-$(basename -s .bash "$TOP"/tests/rig/boards/*.bash)}; do
		passes "$board" || failed+=" $board"
	done
	assert_equal "$failed" ''
}

@test "it finds shares, totals, stacks and a clock that are wrong, and leaves nothing" {
	boot arm64-bare --tools --shift 3 --timeout 60 <<-'GUEST'
		# Kernel mode alone, a depth of one, and a second workload.
		mkdir hook && cat >hook/operf <<'HOOK' && chmod +x hook/operf
		#!/bin/sh
		option=$3 && shift 3
		case $option in
		--callgraph=0) exec /usr/bin/operf -e cycles:k "$@" ;;
		--callgraph) exec /usr/bin/operf --callgraph=1 "$@" ;;
		--wall) exec /usr/bin/operf --wall "$1" "$2" sh -c '"$@"; "$@"' sh "$3" "$4" "$5" "$6" "$7" ;;
		esac
		HOOK
		step wrong env OPDIR=/work/hook opcheck --seconds=2
		ls -A /tmp /dev | grep -E 'opcheck|oprofile' >/out/left
		rm /usr/bin/opunwind
		step tables opcontrol --start --callgraph=8 --unwind=tables
	GUEST
	load_step wrong
	assert_equal "$status $(awk '$2 == "WRONG" { print $1 }' <<<"$output" | xargs)" '3 shares totals stacks clock'
	assert_equal "$(<"$OUT/left")" ''
	load_step tables
	assert_equal "$status $(grep -c 'warning: opunwind is not installed' <<<"$stderr")" '0 1'
}
