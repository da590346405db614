#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the first release recorded gives the same reports with today's tools as with its own.
# shellcheck disable=SC1083

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/release

COMMIT=8140970
# The release took all the unnamed code of a file for one function, which was wrong in a call graph.
UNSPLIT=--split-unnamed=no

setup_file() {
	has_history || return 0
	boot_release
}

# without_addresses <FOLDED: with each run of unnamed frames in one file as one frame.
without_addresses() {
	sed -E 's/ #[0-9]+//g; s/(no symbols.)\+0x[0-9a-f]+/\1/g; s/(;.no symbols. [^]]*\])\1+/\1/g' |
		awk '{ count = $NF; $NF = ""; sum[$0] += count } END { for (stack in sum) print stack sum[stack] }' | sort
}

@test "a flat session" {
	same_reports FLAT_REPORTS --session-dir="$OUT/flat" "${FILES[@]}"
	shows "$EVERY_KIND" --session-dir="$OUT/flat" "${FILES[@]}"
}

@test "sessions with call graphs" {
	local session
	for session in graphs frame-pointers; do
		same_reports GRAPH_REPORTS --session-dir="$OUT/$session" "${STACKS_OF[@]}"
		shows "$EVERY_KIND main do_one_initcall" --session-dir="$OUT/$session" "${FILES[@]}"
	done
}

@test "by default, stacks differ only in that unnamed functions are told apart" {
	local folded=(opreport --format=folded --session-dir="$OUT/graphs" "${STACKS_OF[@]}")
	current "${folded[@]}" >got
	grep -qF '(no symbols)+0x' got
	assert_equal "$(without_addresses <got)" "$(released "${folded[@]}" | without_addresses)"
}

@test "a session separated in every way, with two events" {
	local session=(--session-dir="$OUT/separated" "${FILES[@]}")
	# The release held only the first event to a threshold, so that is compared an event at a time.
	local FLAT_REPORTS=("${FLAT_REPORTS[@]/-t 5/-i sixty,thirty,ten}") event
	same_reports FLAT_REPORTS --merge=tgid,cpu "${session[@]}"
	for event in CPU_CYCLES INST_RETIRED; do
		same 'opannotate -a -t 5 /work/split' "event:$event" --merge=tgid,cpu "${session[@]}"
	done
	same 'opreport -l event:CPU_CYCLES image:/work/lives cpu:0' "${session[@]}"
	assert_between "$(grep -c 'thread ID' got)" 3 100
}

@test "JSON keeps every key and value that it had" {
	released opreport --format=json --session-dir="$OUT/graphs" "${STACKS_OF[@]}" >expected
	current opreport --format=json "$UNSPLIT" --session-dir="$OUT/graphs" "${STACKS_OF[@]}" >got
	"$TOP/tests/release/json-within" expected got
}

# Each version replays into a session of its own, which "same" finds by its relative path.
@test "raw captures" {
	local version
	for version in released current; do
		"$version" oprofiled --replay "$OUT/flat.capture" --session-dir=flat
		"$version" oprofiled --replay "$OUT/frame-pointers.capture" --session-dir=graphs
	done
	same 'opreport -dgf' --session-dir=flat "${FILES[@]}"
	same_reports GRAPH_REPORTS --session-dir=graphs "${STACKS_OF[@]}"
	shows "$IN_CAPTURES" --session-dir=flat "${FILES[@]}"
}

@test "a capture with stack copies, unwound on the host by either version" {
	local version
	for version in released current; do
		"$version" opunwind --root="$OUT/root" <"$OUT/copies.capture" >"$version.unwound"
		"$version" oprofiled --replay "$PWD/$version.unwound" --session-dir=by-itself
		"$version" oprofiled --replay "$PWD/released.unwound" --session-dir=by-release
	done
	same 'opreport --format=folded' --session-dir=by-release "${STACKS_OF[@]}"
	# Lines come in the order of the stream's raw frames, and these are two different streams.
	local folded=(opreport --format=folded --session-dir=by-itself "${STACKS_OF[@]}")
	released "${folded[@]}" | sort >expected
	current "${folded[@]}" "$UNSPLIT" | sort >got
	diff -u expected got
	grep -E '^chain-frameless;.*;main[^;]*;(descend[^;]*;){4}library_enter.*;leaf' got
}

@test "archives" {
	released oparchive -o "$PWD/flat" --session-dir="$OUT/flat" "${FILES[@]}"
	released oparchive -o "$PWD/graphs" --session-dir="$OUT/graphs" "${FILES[@]}"
	same_reports FLAT_REPORTS "archive:$PWD/flat"
	same_reports GRAPH_REPORTS "archive:$PWD/graphs" "$NO_SHELL"
	same 'opreport -l' { "archive:$PWD/flat" } { "archive:$PWD/graphs" }
	shows "$EVERY_KIND" "archive:$PWD/flat"
}

@test "a daemonrc with every setting" {
	load_step today_status
	assert_equal "$status$stderr" 0
	assert_equal "$output" "$(<"$OUT/release_status.out")"
	assert_contains "$output" 'Session-dir: /out/added to'
}

# Namesakes in two files are numbered, and a second program brings some.
unnumbered() { sed 's/ #[0-9]*//g' | sort; }

@test "today's daemon, started from that daemonrc, adds to the release's session" {
	local old=(opreport --session-dir="$OUT/before" --merge=tgid "${FILES[@]}")
	assert_equal "$(report 'added to' --merge=tgid --format=folded "$UNSPLIT" | grep '^split;' | unnumbered)" \
		"$(released "${old[@]}" --format=folded | unnumbered)"
	assert_equal "$(report 'added to' --merge=tgid -dn session:saved)" "$(released "${old[@]}" -dn session:saved)"
	report 'added to' --merge=tgid --format=folded | grep '^later;.*;main[^;]*;later_sixty '
	# 14 million loops of two cycles, at a count of 70,000, and the program's start.
	assert_samples "$(symbols 'added to' --merge=tgid image:/work/later | total_samples)" 400..410
	assert_lacks "$(warnings 'added to' --merge=tgid)" damaged
}
