#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Timelines that are damaged or very large, made from the one in tests/formats.

load ../lib/common

# rewrite PYTHON: "first" and "second" are the stored segments; the expression gives the new file.
rewrite() {
	python3 - "$TIMELINE" "$TOP/tests/formats/timeline-1/samples/current/timeline" <<-PYTHON
		import struct, sys, zlib
		whole = open(sys.argv[2], "rb").read()
		stacks, size = struct.unpack("<II", whole[12:20])
		first, second = whole[:32 + stacks + size], whole[32 + stacks + size:]
		entries = first[32 + stacks:]
		def flipped(segment, at): return segment[:at] + bytes([segment[at] ^ 16]) + segment[at + 1:]
		def since(segment, ns): return segment[:24] + struct.pack("<Q", ns) + segment[32:]
		def with_entries(new): return first[:16] + struct.pack("<IIQ", len(new), zlib.crc32(new), 0) + first[32:32 + stacks] + new
		open(sys.argv[1], "wb").write($1)
	PYTHON
}

setup() {
	SESSION=$BATS_TEST_TMPDIR TIMELINE=$BATS_TEST_TMPDIR/samples/current/timeline
	cp -r "$TOP/tests/formats/timeline-1/samples" "$SESSION"
}

window() { report "$SESSION" -n --verbose --merge=all "${@:-time:0-}"; }
limited() { (ulimit -v $((512 << 10)) && window "$@"); }

@test "a flipped bit in a header costs at most its segment, and is reported" {
	local whole second at
	whole=$(window 2>/dev/null)
	rewrite second
	second=$(window 2>/dev/null)
	[[ $second != "$whole" ]]
	for at in 0 8 12 15 16 19 20 24 28 31; do
		rewrite "flipped(first, $at) + second"
		run -0 --separate-stderr window
		if ((at < 24)); then
			assert_equal "$output" "$second"
			assert_contains "$stderr" '10245 bytes of its timeline are unreadable'
		else
			assert_equal "$output" "$whole"
			assert_contains "$stderr" 'its timeline is damaged'
		fi
	done
}

@test "a false starting time that no other header contradicts is found from the totals" {
	local mark
	mark=$(report "$SESSION" --marks -n 2>/dev/null | awk 'END { printf "%.0f", $1 * 1e9 }')
	rewrite "since(first, $mark) + since(second, $mark)"
	assert_contains "$(window 2>&1)" 'lacks samples that the totals have'
}

@test "a later version is refused by its number" {
	rewrite 'flipped(first, 8) + flipped(second, 8)'
	run -1 window
	assert_contains "$output" 'timeline format version 17'
}

@test "endless marks are read within 512 MB, and a warning says that some are left out" {
	rewrite 'with_entries(entries + b"\2\1\0" * 12_000_000)'
	run -0 limited
	assert_contains "$output" 'too many marks'
}

@test "a short window needs no memory for the samples outside it" {
	rewrite 'with_entries(entries[:10] + b"\x88\3\0" * 20_000_000)'
	# They are 98 ticks of 1,024 ns apart, so 0.1 s holds 996.5.
	assert_between "$(limited time:10-10.1 2>/dev/null | total_samples)" 996 997
}
