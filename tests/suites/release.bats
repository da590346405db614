#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the first release recorded gives the same reports with today's tools as with its own.
# Standard output is compared; the wording of warnings is free to change.
# shellcheck disable=SC1083

load ../lib/common
load ../lib/programs
load ../lib/stacks

COMMIT=8140970
BOARD=arm64-nmi
# The release took all the unnamed code of a file for one function, which was wrong in a call graph.
UNSPLIT=--split-unnamed=no
# It also gave false frames to a sample in the return from a signal. Only the shell takes any.
NO_SHELL='image-exclude:*/busybox'

FLAT_REPORTS=('opreport' 'opreport -f --separate=kernel' 'opreport -lagw' 'opreport -dgf'
	'opreport --format=callgrind' 'opreport --format=pprof' 'opannotate -s' 'opannotate -a -t 5 /work/split')
GRAPH_REPORTS=('opreport -l --sort=inclusive' 'opreport -cgf' 'opreport --tree' 'opreport --tree=callees'
	'opreport --callers=leaf' 'opstack' 'opreport --format=folded' 'opreport --format=pstats'
	'opreport --format=callgrind' 'opreport --format=pprof')

has_history() { git -C "$TOP" cat-file -e "$COMMIT^{commit}" 2>/dev/null; }

setup_file() {
	has_history || return 0
	RELEASE=$("$TOP/tests/release/build" "$COMMIT" "$BOARD")
	export RELEASE
	build_chain "$ARM64" gcc framed -g
	build_chain "$ARM64" gcc frameless -g -fomit-frame-pointer
	build "$ARM64" "$PROGRAMS/lives" lives.c
	build "$ARM64" "$PROGRAMS/later" shares.c -Dsixty=later_sixty
	boot "$BOARD" --tools --workload split --test-module early --add "$PROGRAMS:work" \
		--add "$RELEASE/board:work/release" <"$TOP/tests/release/guest.sh"
}

setup() {
	has_history || skip "release $COMMIT is not in this tree's history"
	cd "$BATS_TEST_TMPDIR" && mkdir release today
	FILES=(--root="$OUT/root" --image-path="$OUT/root/work")
	STACKS_OF=("${FILES[@]}" "$NO_SHELL")
}

# released COMMAND..., current COMMAND...: with that version's programs, in its own directory.
released() { (cd release && PATH=$RELEASE/host/bin:$PATH loudly "$@"); }
current() { (cd today && loudly "$@"); }

# without_subject COMMAND FILE: later exports also say which run and part they hold.
without_subject() {
	case $1 in
	*callgrind*) grep -av '^desc: \(Profile\|Warning\): ' "$2" ;;
	*pprof*) loudly "$("$STACKS/fetch" pprof)" -raw "$2" | grep -av '^\(Time:\|Comment: Recorded\|Comment: Selection:\) ' ;;
	*) cat "$2" ;;
	esac
}

# same COMMAND [ARG...]: COMMAND is split into words.
# shellcheck disable=SC2086
same() {
	local unsplit=
	[[ ! $1 =~ format|tree|call|inclusive|-c|opstack ]] || unsplit=$UNSPLIT
	echo "$*"
	released $1 "${@:2}" >expected 2>/dev/null
	current $1 $unsplit "${@:2}" >got 2>/dev/null
	[[ -s expected ]]
	diff -u <(without_subject "$1" expected) <(without_subject "$1" got)
}

# same_reports FLAT_REPORTS|GRAPH_REPORTS ARG...
same_reports() {
	local -n commands=$1
	local command
	for command in "${commands[@]}"; do same "$command" "${@:2}"; done
}

# shows NAMES ARG...: the comparison has something to compare.
shows() {
	local name rows
	rows=$(current opreport -l --sort=inclusive "${@:2}" 2>/dev/null)
	for name in $1; do assert_contains "$rows"$'\n' " $name"$'\n'; done
}

# without_addresses <FOLDED: with each run of unnamed frames in one file as one frame.
without_addresses() {
	sed -E 's/ #[0-9]+//g; s/(no symbols.)\+0x[0-9a-f]+/\1/g; s/(;.no symbols. [^]]*\])\1+/\1/g' |
		awk '{ count = $NF; $NF = ""; sum[$0] += count } END { for (stack in sum) print stack sum[stack] }' | sort
}

IN_CAPTURES='sixty leaf library_inner in_child early_sixty'
EVERY_KIND="$IN_CAPTURES jit_sixty __kernel_clock_gettime"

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
	same_reports FLAT_REPORTS --merge=tgid,cpu "${session[@]}"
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
	same 'opreport --format=folded' --session-dir=by-itself "${STACKS_OF[@]}"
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
