#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What a later release may add to a stream or a session costs a reader nothing else.

load ../lib/common

FORMATS=$TOP/tests/formats
CAPTURE=$FORMATS/stream-2/capture
STATISTICS_IN_CAPTURE=17

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# replay CAPTURE SESSION
replay() { oprofiled --replay "$1" --session-dir="$2" --root="$FORMATS/root" >/dev/null; }
show() { report "$PWD/$1" --root="$FORMATS/root" "${@:2}"; }

# patch FILE OFFSET BYTES
patch() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

# stacks SESSION: folded stacks, with those that are cut for an unknown cause taken as whole.
stacks() {
	show "$1" --format=folded 2>/dev/null | sed 's/\[stack cut: unknown\];//' |
		awk '{ count = $NF; $NF = ""; sum[$0] += count } END { for (s in sum) print s sum[s] }' | sort
}

@test "a capture with an unknown record, header field, attachment, stack end and statistic loses nothing else" {
	gcc -O2 -o future "$TOP/tests/workloads/future.c"
	./future <"$CAPTURE" >later 2>changed
	replay "$CAPTURE" today
	run -0 replay later newer
	assert_equal "$output" ''

	assert_equal "$(show newer -l --details 2>/dev/null)" "$(show today -l --details 2>/dev/null)"
	assert_equal "$(show newer -l 2>&1 >/dev/null)" "$(show today -l 2>&1 >/dev/null)"
	assert_contains "$(stacks today)" ';main;sixty '
	assert_equal "$(stacks newer | grep ';main;')" "$(stacks today | grep ';main;')"
	assert_between "$(<changed)" 5 1000
	assert_equal "$(show newer --format=folded 2>/dev/null | awk '/stack cut: unknown/ { n += $NF } END { print n }')" \
		"$(<changed)"

	opunwind --root="$FORMATS/root" <later >unwound
	replay unwound filtered
	assert_equal "$(stacks filtered)" "$(stacks newer)"
}

@test "a capture with fewer statistics than today's is whole" {
	# The last record loses its last statistic, and an empty record of no known type fills the gap.
	size=$(stat -c %s "$CAPTURE") stats=$((32 + 8 * STATISTICS_IN_CAPTURE))
	cp "$CAPTURE" older
	patch older $((size - stats)) "\\x$(printf %x $((stats - 8)))"
	patch older $((size - 8)) '\x08\0\0\0\x63\0\0\0'
	run -0 replay older newer
	assert_equal "$output" ''
	replay "$CAPTURE" today
	assert_equal "$(show newer -l 2>&1)" "$(show today -l 2>&1)"
}

@test "a session with unknown sections and fields loses nothing else, and can be added to" {
	replay "$CAPTURE" today
	mkdir -p newer/samples/current
	"$TOP/tests/lib/future-session" <today/samples/current/profile >newer/samples/current/profile
	run -1 cmp {today,newer}/samples/current/profile
	assert_equal "$(show newer -l --details 2>&1)" "$(show today -l --details 2>&1)"
	replay "$CAPTURE" newer
	replay "$CAPTURE" today
	assert_equal "$(stacks newer)" "$(stacks today)"
}

@test "events that differ only in their extra bits are kept apart" {
	cp "$CAPTURE" edges
	patch edges 144 '\0\0\x04\0'
	replay "$CAPTURE" both
	total=$(symbols "$PWD/both" | total_samples)
	replay edges both
	run -0 show both -l
	assert_equal "$(grep -c '^Counted CPU_CYCLES' <<<"$output")" 2
	assert_contains "$output" 'extra bits 0x40000'
	assert_equal "$(awk '/^[0-9]/ { first += $1; second += $3 } END { print first, second }' <<<"$output")" \
		"$total $total"
}
