#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What a kernel must give, in one boot. For a tree of your own, see Documentation/boards.md.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python
load ../lib/waits

setup() { OUT=$BATS_TEST_TMPDIR/out; }

# gives_everything BOARD ARCH
gives_everything() {
	boot_python "$1" "$2" 3.11 --shift 4 --timeout 60 --workload backdate --workload split --workload waits <<-'GUEST'
		set -e
		record split '--event=CPU_CYCLES:1600000 --callgraph=32 --cpu-limit=50' ./split 8000 5
		# Files that are alike in size and times, each made once the one before has been freed.
		copies() {
			for n in 1 2 3 4; do
				cp split /tmp/copy$n && ./backdate /tmp/copy$n || return
				/tmp/copy$n 300 && rm /tmp/copy$n && sleep 1 || return
			done
		}
		record copies --event=CPU_CYCLES:1600000 copies
		opcontrol --deinit
		step shares operf --top=0 -d /out/shares -F 100 --wall=250 ./waits shares 12000 10
		step python operf --top=0 -d /out/python -e cycles:1600000 python3 chain.py 900
		step check opcheck --seconds=2
		step count ocount ./split 100
		grep -h oprofile /proc/modules /proc/mounts >/out/left || :
	GUEST
	local n stacks whole all
	symbols split -x image:/work/split | assert_split 50
	assert_accounted split
	stacks=$(report split --format=folded image:/work/split 2>/dev/null | grep -E ';(sixty|thirty|ten) [0-9]+$')
	assert_equal "$(grep -vE '^split;_start;.*;main;' <<<"$stacks")" ''
	for n in 1 2 3 4; do
		assert_samples "$(report copies --no-header -x 2>/dev/null | samples_of copy$n)" 180..200
	done
	assert_wall_shares
	read -r whole all < <(folded_python python | loudly "$JUDGE" chain)
	TRULY=99.5 assert_mostly "$whole" "$all" 96
	load_step check
	assert_equal "$status $(grep -cE '^[a-z]+ +ok ' <<<"$output")" '0 4'
	load_step count
	assert_equal "$status $(<"$OUT/left")" '0 '
}

@test "arm64: shares, whole stacks, files, wall time and Python" { gives_everything arm64 arm64; }
@test "ARMv7: shares, whole stacks, files, wall time and Python" { gives_everything armv7 armhf; }
