#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A profile in one file: oparchive writes it, and every report tool reads it.
# shellcheck disable=SC1083

load ../lib/common
load ../lib/programs
load ../lib/known

setup_file() {
	# The source's name in the archive is too long for a tar header.
	build_known "$WORK/root/$(printf '%0150d' 0)" -fdebug-prefix-map="$WORK/root="
	install -D "$WORK/known" "$WORK/root/bin/known"
	known_samples | make_session "$WORK/session"
	oparchive --session-dir="$WORK/session" --root="$WORK/root" --file="$WORK/full.op"
	busybox tar -C "$WORK/session" -cf - ./samples/current/profile | busybox gzip >"$WORK/bare.op"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# everything ARG...: a report from each tool, less the lines that tell where files were.
everything() {
	{
		loudly opreport -dg "$@"
		loudly opreport --tree "$@"
		loudly opstack "$@"
		loudly opannotate -sa "$@"
		loudly opannotate -s "$@"
	} 2>/dev/null | grep -v 'Command line:\|Read from'
}

expected() { everything --session-dir="$WORK/session" --root="$WORK/root"; }

@test "a file from oparchive gives the same reports with nothing else at hand" {
	assert_contains "$(expected)" 'sink *= 31'
	diff <(expected) <(everything "$WORK/full.op")
	for word in --session-dir="$WORK/full.op" {archive,session}:"$WORK/full.op"; do
		assert_equal "$(opreport -l "$word")" "$(opreport -l "$WORK/full.op")"
	done
	assert_equal "$(stat -c %a "$WORK/full.op")" 600
}

@test "a file with only a session finds its programs as the session does" {
	diff <(expected) <(everything "$WORK/bare.op" --root="$WORK/root")
	run -0 opreport -l archive:"$WORK/bare.op"
	assert_contains "$output" "/bin/known could not be found"
}

@test "it passes through a pipe, through oparchive again, and through other tars" {
	local rows format
	rows=$(opreport -lg "$WORK/full.op")
	assert_contains "$rows" known.c:
	assert_equal "$(oparchive --file=- "$WORK/full.op" | opreport -lg --session-dir=/dev/stdin)" "$rows"
	oparchive -o directory "$WORK/full.op"
	mkdir unpacked && busybox tar -C unpacked -xzf "$WORK/full.op"
	diff -r directory unpacked
	for format in gnu posix; do
		tar --format="$format" -cf "$format.tar" unpacked
		run -0 opannotate -s "$format.tar"
		assert_contains "$output" 'sink *= 31'
	done
	# XMODEM pads its last block.
	{ cat "$WORK/full.op" && printf '\x1a%.0s' {1..99}; } >padded.op
	assert_equal "$(opreport -lg padded.op)" "$rows"
}

@test "a truncated, corrupt or foreign file gets one line that says so" {
	local size length
	size=$(stat -c %s "$WORK/full.op")
	for length in 5 100 $((size / 2)) $((size - 9)) $((size - 1)); do
		head -c "$length" "$WORK/full.op" >bad.op
		refuses "bad.op is truncated" opreport bad.op
	done
	{ head -c $((size - 8)) "$WORK/full.op" && echo 1234567; } >bad.op
	refuses "bad.op is corrupt" opannotate -s bad.op
	: >bad.op
	refuses "bad.op is empty" opstack bad.op
	seq 1000 >text
	gzip <text >text.gz
	tar -czf other.tgz text
	for file in text text.gz other.tgz /bin/true; do
		refuses "$file is not a profile" opreport --session-dir="$file"
	done
}

@test "two profiles in one file are refused, compressed or not" {
	gunzip <"$WORK/bare.op" >plain.tar
	cat "$WORK/bare.op" "$WORK/full.op" >zipped.op
	cat plain.tar plain.tar >plain.op
	cat plain.tar "$WORK/bare.op" >mixed.op
	for file in zipped.op plain.op mixed.op; do
		refuses "$file holds several profiles end to end" opreport "$file"
	done
}

@test "a user's own tar is read whatever its folders are called, and through hard links" {
	local rows top format long
	rows=$(loudly opreport -n "$WORK/bare.op")
	for top in board_samples samples/run1; do
		mkdir -p "$top" && cp -r "$WORK/session/samples" "$top/"
		tar -czf packed.op "$top"
		assert_equal "$(loudly opreport -n packed.op)" "$rows"
	done
	long=$(printf '%0120d' 0)
	for format in gnu posix; do
		for top in short "$long"; do
			ln -f board_samples/samples/current/profile "$top"
			tar --format="$format" -czf linked.op "$top" board_samples
			assert_equal "$(loudly opreport -n linked.op)" "$rows"
		done
	done
	cp -r board_samples other_board
	tar -czf two.op board_samples other_board
	run -0 opreport two.op
	assert_contains "$output" "board_samples/ is read, and not other_board/"
}

@test "nothing is unpacked under a member's name, or past the limit" {
	mkdir temporary
	python3 - "$WORK/session/samples/current/profile" <<-'PYTHON'
		import os, sys, tarfile
		def write(name, *members):
		    with tarfile.open(name, "w:gz") as tar:
		        tar.add(sys.argv[1], "samples/current/profile")
		        for path, facts in members:
		            member = tarfile.TarInfo(path)
		            for key in facts:
		                setattr(member, key, facts[key])
		            tar.fileobj.write(member.tobuf())
		            tar.offset += len(member.tobuf())
		write("up.op", ("a/../../escaped", {}))
		write("absolute.op", (os.getcwd() + "/escaped", {}))
		write("link.op", ("door", {"type": tarfile.SYMTYPE, "linkname": os.getcwd()}), ("door/escaped", {}))
		write("huge.op", ("zeros", {"size": 5 << 30}))
	PYTHON
	export TMPDIR=$PWD/temporary
	refuses "it holds the path ../escaped" opreport up.op
	refuses "it holds the path $PWD/escaped" opreport absolute.op
	refuses "more than the limit of 4 GB" opreport huge.op
	run -0 opreport link.op
	assert_equal "$(find . -name escaped -o -path './temporary/*')" ""
}

@test "a failure to write leaves the earlier file whole" {
	echo earlier >kept.op
	# shellcheck disable=SC2016
	run -1 bash -c 'trap "" XFSZ; ulimit -f 1; "$@"' - \
		oparchive --file=kept.op --session-dir="$WORK/session" --root="$WORK/root"
	assert_contains "$output" "cannot write kept.op"
	assert_equal "$(ls kept*) $(<kept.op)" "kept.op earlier"
}

@test "a session directory that is too deep or too shallow gets a hint" {
	local deep
	for deep in samples samples/current; do
		refuses "holds samples/: --session-dir=$WORK/session" opreport --session-dir="$WORK/session/$deep"
		assert_equal "${stderr##*=}" "$WORK/session"
	done
	refuses "only part of a session" opreport --session-dir="$WORK/session/samples/current/profile"
	cp -r "$WORK/session" oprofile_data
	refuses "--session-dir=oprofile_data" opreport --session-dir=.
}
