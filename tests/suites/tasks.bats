#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Who ran the code: names of processes and threads, on a kernel with no perf or tracepoints.

load ../lib/common

setup_file() {
	boot arm64-bare --shift 3 --tools --workload brief --workload names --workload renamer --workload split <<'GUEST'
set -e
SAMPLING=--event=CPU_CYCLES:400000
ln -s split a-very-long-link-name
cat >S20conf <<'SCRIPT'
#!/bin/sh
./split 200
(./a-very-long-link-name 100)
SCRIPT
printf '#!/bin/sh\ni=0; while [ $i -lt 1000 ]; do i=$((i + 1)); done\n./split 100\n' >S30net
printf '#!/bin/sh\n./S20conf\n./S30net\nseq 3000 | sed s/1/2/ >/dev/null\nsleep 1\n' >rcS
chmod +x S20conf S30net rcS
record threads $SAMPLING ./names 1200
record leader $SAMPLING ./renamer
record boot $SAMPLING ./rcS
record columns "$SAMPLING --separate=thread" ./names 200
record exits $SAMPLING ./brief 4000
GUEST
}

by() { report "$2" --by="$1" --no-header "${@:3}" 2>/dev/null; }

@test "threads have the names that they had when they were sampled" {
	run -0 by thread threads process:names
	total=$(total_samples <<<"$output")
	assert_share "$(samples_of names/alpha <<<"$output")" "$total" 49.7..50 2 1
	assert_share "$(samples_of names/beta <<<"$output")" "$total" 29.7..30.1 2 1
	assert_share "$(samples_of names/renamed <<<"$output")" "$total" 9.9..10.1 2 1
	assert_equal "$(by process threads | samples_of names)" "$total"
}

@test "a thread's process has each name that its main thread takes, however alike" {
	run -0 by thread leader thread:worker
	for step in {0..9}; do
		assert_between "$(samples_of "renamer-$step/worker" <<<"$output")" 20 100
	done
}

@test "to the end of its exit, a thread belongs to its process, and that to its parent" {
	run -0 by thread exits thread:worker
	assert_between "$(samples_of brief/worker <<<"$output")" 100 100000
	assert_equal "$(total_samples <<<"$output")" "$(samples_of brief/worker <<<"$output")"
	assert_equal "$(by process-tree exits | grep -c ' brief$')" 1
}

@test "a name is text, on a terminal and in JSON" {
	assert_contains "$(by thread threads)" 'names/<b>\x1b[2J"\x0a'
	run -0 python3 -c 'import json, sys; print(*(task["thread"] for task in json.load(sys.stdin)["tasks"]))' \
		< <(report threads --format=json 2>/dev/null)
	assert_contains "$output" '<b>\x1b[2J"\x0a'
	assert_contains "$output" alpha
}

@test "applets, scripts and a program started through a link have the names that ps gives" {
	run -0 by process boot
	assert_samples "$(samples_of split <<<"$output")" 735..790 2
	assert_samples "$(samples_of a-very-long-lin <<<"$output")" 245..275 1
	for name in sed seq S30net; do assert_between "$(samples_of $name <<<"$output")" 5 1000; done
	assert_lacks "$output" busybox
	assert_equal "$(by process boot process:a-very-long-link-name | total_samples)" \
		"$(samples_of a-very-long-lin <<<"$output")"
}

@test "the process tree charges children to the script that ran them" {
	run -0 by process-tree boot
	tree=$(sed -E 's/^([0-9]+) +([^ ]+ +){2}[^ ]+  /\1|/' <<<"$output" | grep -A 2 ' S20conf$' | cut -d '|' -f 2)
	indent=${tree%%S20conf*}
	assert_equal "$tree" "${indent}S20conf"$'\n'"$indent  split"$'\n'"$indent  a-very-long-lin"
	assert_samples "$(samples_of S20conf <<<"$output")" 735..830 2
	assert_equal "$(grep -c ' split$' <<<"$output")" 2
}

@test "names select samples in any report, with wildcards, and stand in for the program" {
	alpha=$(by thread threads | samples_of names/alpha)
	assert_equal "$(symbols threads 'thread:al*' | total_samples)" "$alpha"
	assert_equal "$(symbols threads thread:alpha | samples_of beta)" 0
	assert_equal "$(report threads --by=thread --format=folded 2>/dev/null |
		awk '/^names\/alpha;/ { n += $NF } END { print n }')" "$alpha"
	assert_contains "$(report threads --format=pprof 2>/dev/null | gunzip | tr -cd '[:print:]')" renamed
	assert_equal "$(by image threads | samples_of names)" "$(symbols threads | awk '$3 == "names" { n += $1 } END { print n }')"
	run -1 report threads thread:nobody
	assert_contains "$output" '--by=thread lists the names'
}

@test "idle time can be left out of the percentages" {
	idle=$(by process boot | samples_of swapper/0)
	assert_samples "$idle" 2450..2600 1
	assert_equal "$(symbols boot --no-idle | total_samples)" $(($(symbols boot | total_samples) - idle))
}

@test "a threshold keeps a function that is hot in any column" {
	run -0 symbols columns process:names -t 50
	assert_contains "$output" alpha
	assert_contains "$output" beta
}

@test "a session with no names says so" {
	run -1 report "$TOP/tests/formats/session-1" --by=thread
	assert_contains "$output" 'no names of processes and threads'
}
