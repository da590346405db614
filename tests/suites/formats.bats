#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A session and a capture of each format version, as the recorder made them on arm64-nmi,
# still give the reports that they gave then. The files of tests/formats are never remade.

load ../lib/common

FORMATS=$TOP/tests/formats

# reports SESSION_DIR
reports() {
	local options
	for options in event:CPU_CYCLES '-l --merge=tgid' '-l --merge=all --details' \
		'--format=folded event:CPU_CYCLES'; do
		echo "opreport $options"
		# shellcheck disable=SC2086
		opreport $options --session-dir="$1" --root="$FORMATS/root" 2>/dev/null || return
	done
}

# current_version NAME HEADER
current_version() { sed -n "s/^#define OP_$1_VERSION //p" "$TOP/$2"; }

@test "a session of every version gives the same reports" {
	for version in $(seq "$(current_version SESSION userland/lib/session/session.h)"); do
		reports "$FORMATS/session-$version" >"$BATS_TEST_TMPDIR/reports"
		diff "$FORMATS/session-$version/reports" "$BATS_TEST_TMPDIR/reports"
	done
	assert_contains "$(<"$FORMATS/session-1/reports")" with_interrupts_masked
}

@test "a capture of every version gives the same reports" {
	for version in $(seq "$(current_version STREAM oprofilefs/stream.h)"); do
		oprofiled --replay "$FORMATS/stream-$version/capture" --session-dir="$BATS_TEST_TMPDIR/$version" \
			--root="$FORMATS/root"
		reports "$BATS_TEST_TMPDIR/$version" >"$BATS_TEST_TMPDIR/reports"
		diff "$FORMATS/stream-$version/reports" "$BATS_TEST_TMPDIR/reports"
	done
	assert_contains "$(<"$FORMATS/stream-1/reports")" sixty
}

@test "a timeline of every version gives the same reports" {
	for version in $(seq "$(current_version TIMELINE userland/lib/timeline/format.h)"); do
		for options in --marks '--timeline event:CPU_CYCLES' '--by=thread from:begin to:end'; do
			# shellcheck disable=SC2086
			report "$FORMATS/timeline-$version" --root="$FORMATS/root" $options 2>/dev/null
		done | diff "$FORMATS/timeline-$version/reports" -
	done
	assert_contains "$(<"$FORMATS/timeline-1/reports")" sixty
}

# release_reports: in a directory of what that release's recorder and oparchive wrote.
release_reports() {
	local options profile
	for profile in '--session-dir=. session:late' operf.op archive.op; do
		for options in --marks '-dg lib-image:walk' '-l lib-image:walk around:late within:0.02' \
			'--callers=sixty lib-image:walk event:CPU_CYCLES'; do
			echo "opreport $options $profile"
			# shellcheck disable=SC2086
			opreport $options $profile --root=root 2>/dev/null || return
		done
	done
}

@test "a snapshot, operf's file and an archive of release f260bb6 give that release's reports" {
	cd "$FORMATS/release-f260bb6"
	release_reports >"$BATS_TEST_TMPDIR/reports"
	diff reports "$BATS_TEST_TMPDIR/reports"
	assert_contains "$(<reports)" shade
}
