#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the second release recorded gives the same reports with today's tools as with its own,
# and the commands in its manual still run.
# shellcheck disable=SC1083

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/release

COMMIT=f260bb6
UNSPLIT=
TIMED_REPORTS=('opreport --timeline' 'opreport --by=thread' 'opreport --by=process-tree' 'opreport -l time:0-')
# For walk.c, which has marks and no function called "leaf".
WALK_REPORTS=("${GRAPH_REPORTS[@]/leaf/sixty}" "${TIMED_REPORTS[@]}" 'opreport --marks')

setup_file() {
	has_history || return 0
	install -D "$TOP/tests/release/walk.c" "$PROGRAMS/src/walk.c"
	"$ARM64-gcc" -O2 -g -fdebug-prefix-map="$PROGRAMS=/work" -o "$PROGRAMS/walk" "$PROGRAMS/src/walk.c"
	boot_release
}

@test "a flat session" {
	same_reports FLAT_REPORTS --session-dir="$OUT/flat" "${FILES[@]}"
	shows "$EVERY_KIND" --session-dir="$OUT/flat" "${FILES[@]}"
}

@test "a session with call graphs and a timeline" {
	same_reports GRAPH_REPORTS --session-dir="$OUT/graphs" "${STACKS_OF[@]}"
	same_reports TIMED_REPORTS --session-dir="$OUT/graphs" "${STACKS_OF[@]}"
	shows "$EVERY_KIND main do_one_initcall" --session-dir="$OUT/graphs" "${FILES[@]}"
}

@test "a session separated in every way, with two events" {
	same_reports FLAT_REPORTS --merge=tgid,cpu --session-dir="$OUT/separated" "${FILES[@]}"
}

@test "JSON keeps every key and value that it had" {
	released opreport --format=json --session-dir="$OUT/graphs" "${STACKS_OF[@]}" >expected
	current opreport --format=json --session-dir="$OUT/graphs" "${STACKS_OF[@]}" >got
	"$TOP/tests/release/json-within" expected got
}

@test "a snapshot" {
	local snapshot=(--session-dir="$OUT/flight" session:late "${STACKS_OF[@]}")
	same_reports WALK_REPORTS "${snapshot[@]}"
	same 'opreport -l around:late within:0.02' "${snapshot[@]}"
	shows 'sixty shade' "${snapshot[@]}"
}

@test "operf's profile in one file, with wall time" {
	same_reports WALK_REPORTS "$OUT/wall.op" "${STACKS_OF[@]}"
	shows main "$OUT/wall.op" state:asleep "${FILES[@]}"
}

@test "archives, as a directory and as one file" {
	released oparchive -o "$PWD/flat" --session-dir="$OUT/flat" "${FILES[@]}"
	released oparchive --file="$PWD/graphs.op" --session-dir="$OUT/graphs" "${FILES[@]}"
	same_reports FLAT_REPORTS "archive:$PWD/flat"
	same_reports GRAPH_REPORTS "$PWD/graphs.op" "$NO_SHELL"
	same_reports TIMED_REPORTS "$PWD/graphs.op" "$NO_SHELL"
	same 'opreport -l' { "archive:$PWD/flat" } { "$PWD/graphs.op" }
	shows "$EVERY_KIND" "$PWD/graphs.op"
}

# Each version replays into a session of its own, which "same" finds by its relative path.
@test "captures, with frame pointers and with stack copies" {
	local version session
	for version in released current; do
		"$version" oprofiled --replay "$OUT/frame-pointers.capture" --session-dir=walked
		"$version" opunwind --root="$OUT/root" <"$OUT/copies.capture" >"$version.unwound"
		"$version" oprofiled --replay "$PWD/$version.unwound" --session-dir=unwound
	done
	for session in walked unwound; do
		same 'opreport -dgf' --session-dir=$session "${FILES[@]}"
		same 'opreport --format=folded' --session-dir=$session "${STACKS_OF[@]}"
		shows "$IN_CAPTURES" --session-dir=$session "${FILES[@]}"
	done
}

@test "a daemonrc with every setting, from which today's daemon adds to the release's session" {
	local split=(-dn --merge=tgid image:/work/split)
	load_step today_status
	assert_equal "$status$stderr" 0
	assert_equal "$output" "$(<"$OUT/release_status.out")"
	assert_equal "$(report 'added to' event:CPU_CYCLES "${split[@]}")" \
		"$(released opreport --session-dir="$OUT/before" "${FILES[@]}" event:CPU_CYCLES "${split[@]}")"
	shows 'sixty later_sixty' --session-dir="$OUT/added to" --merge=tgid "${FILES[@]}"
}

# write_manual DIRECTORY: a script for each of the manual's blocks that uses the profiler.
write_manual() {
	local page
	mkdir -p "$1"
	for page in README.md $(git -C "$TOP" ls-tree --name-only "$COMMIT" Documentation/ | grep '\.md$'); do
		git -C "$TOP" show "$COMMIT:$page" | awk -v prefix="$1/$(basename "$page" .md)" '
			/^```/ { kind = kind ? "" : $0; file = sprintf("%s-%03d", prefix, NR); next }
			kind == "```" { sub(/^[$#] /, "") }
			kind == "```sh" || (kind == "```" && /^(op[a-z]+|ocount)( |$)/) { print >file }'
	done
	sed -i -f "$TOP/tests/release/manual.sed" "$1"/*
	grep -LZE '^(op[a-z]+|ocount|insmod)\>' "$1"/* | xargs -0 rm
}

@test "the commands in the manual still run" {
	local block failed=
	OUT=$BATS_TEST_TMPDIR/out
	write_manual "$PROGRAMS/manual"
	boot "$BOARD" --tools --timeout 1200 --workload split --add "$PROGRAMS:work" <"$TOP/tests/release/manual.sh"
	for block in "$PROGRAMS"/manual/*; do
		[[ $(<"$OUT/manual-${block##*/}.status") == 0 ]] && continue
		tail -n 4 "$OUT/manual-${block##*/}.err"
		failed+=" ${block##*/}"
	done
	assert_equal "$failed" ''
	assert_between "$(cat "$PROGRAMS"/manual/* | grep -c '^op')" 60 100
}
