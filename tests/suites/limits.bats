#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# oprofiled against made-up captures: caps, damage and bad input.

load ../lib/common

setup_file() {
	gcc -O2 -o "$BATS_FILE_TMPDIR/capture" "$TOP/tests/workloads/capture.c"
	"$BATS_FILE_TMPDIR/capture" 20000 50 8 >"$BATS_FILE_TMPDIR/raw"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	RAW=$BATS_FILE_TMPDIR/raw PROFILE=session/samples/current/profile
}

replay() { oprofiled --session-dir=session --replay "$@"; }
summary() { report "$PWD/session" --no-header --separate=none -l 2>warnings; }
hot_samples() { summary | awk '/^[0-9]/ && / hot / { sum += $1 } END { print sum }'; }

# patch FILE OFFSET BYTES
patch() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

@test "within the limits nothing is folded, and a second replay adds to the first" {
	replay "$RAW"
	assert_equal "$(summary | total_samples)" 40000
	assert_lacks "$(<warnings)" 'less detail'
	replay - <"$RAW"
	assert_equal "$(summary | total_samples)" 80000
}

@test "stacks that outgrow the table are packed, with no detail lost and none stored twice" {
	oprofiled --session-dir=roomy --replay "$RAW"
	oprofiled --session-dir=roomy --replay "$RAW"
	replay "$RAW" --memory-limit=6000
	replay "$RAW" --memory-limit=6000
	cmp <(report "$PWD/roomy" --format=folded 2>&1) <(report "$PWD/session" --format=folded 2>&1)
	assert_between "$(wc -c <"$PROFILE")" 1 $(($(wc -c <roomy/samples/current/profile) * 101 / 100))
}

@test "stacks that pack badly are kept whole if they would fit unpacked" {
	"$BATS_FILE_TMPDIR/capture" 40000 50 20 | replay -
	assert_equal "$(summary | total_samples)" 80000
	assert_lacks "$(<warnings)" 'less detail'
}

@test "past the disk limit, rare detail is folded and counted, and totals stay right" {
	replay "$RAW" --disk-limit=64
	assert_between "$(wc -c <"$PROFILE")" 1 65536
	assert_equal "$(summary | total_samples)" 40000
	assert_equal "$(hot_samples)" 20000
	assert_contains "$(<warnings)" 'of 40000 samples'
	assert_contains "$(<warnings)" 'less detail'
}

@test "the memory limit holds against stacks that would take a hundred times as much" {
	"$BATS_FILE_TMPDIR/capture" 400000 20000 60 |
		(ulimit -d 4096 && PATH=/nowhere "$(cp "$(command -v oprofiled)" . && echo ./oprofiled)" \
			--session-dir=session --replay - --memory-limit=2048)
	assert_equal "$(summary | total_samples)" 800000
	assert_equal "$(hot_samples)" 400000
}

@test "a capture that is cut short or damaged gives what is intact, and says so" {
	head -c 1000001 "$RAW" >short
	run -0 replay short
	assert_contains "$output" 'it ends within a record'
	assert_between "$(summary | total_samples)" 25000 26000
	assert_contains "$(<warnings)" 'only the start of the capture'

	rm -r session
	{ head -c 1000000 "$RAW" && yes | head -c 100000; } >damaged
	run -0 replay damaged
	assert_contains "$output" 'damaged record at byte'
	assert_between "$(summary | total_samples)" 25000 26000
}

@test "what is not a capture, or is from a newer version, is refused by name" {
	cp "$RAW" newer
	patch newer 12 '\x63'
	: >empty
	for case in 'newer:stream format version 99' "$TOP/COPYING:not a capture" 'empty:empty' \
		'missing:No such file' '.:Is a directory'; do
		run -1 replay "${case%%:*}"
		assert_contains "$output" "${case#*:}"
		assert_equal "${#lines[@]}" 1
		[[ ! -e session ]]
	done
}

@test "a bad option gives one line that names it" {
	for option in --memory-limit=1 --disk-limit=x --save-interval=-1 --separate=galaxy --magic --image=; do
		run -1 replay "$RAW" "$option"
		assert_contains "$output" "${option%=*}"
		assert_equal "${#lines[@]}" 1
	done
}

@test "a damaged session keeps what is intact when more is added, and a copy stays" {
	replay "$RAW"
	patch "$PROFILE" 50000 'damage'
	cp "$PROFILE" before
	intact=$(summary | total_samples)
	assert_between "$intact" 39000 39999
	assert_contains "$(<warnings)" "$intact of 40000 samples"
	replay "$RAW"
	assert_equal "$(summary | total_samples)" $((intact + 40000))
	assert_contains "$(<warnings)" 'found damaged'
	cmp before "$PROFILE.damaged"
}

@test "a session from a newer version is refused by name, and left as it is" {
	replay "$RAW"
	patch "$PROFILE" 8 '\x63'
	cp "$PROFILE" before
	run -1 replay "$RAW"
	assert_contains "$output" 'session format version 99'
	cmp before "$PROFILE"
	run -1 opreport --session-dir=session
	assert_contains "$output" 'session format version 99'
}

@test "a session past the size limit is refused at once, in little memory" {
	replay "$RAW"
	truncate -s 8G "$PROFILE"
	run -1 bash -c 'ulimit -d 16384 && opreport --session-dir=session'
	assert_contains "$output" 'larger than the limit of 256 MB'
}

@test "the image filter keeps whole paths only, and counts the rest" {
	replay "$RAW" --image=/lib/cold-1.so,/lib/cold-2
	assert_equal "$(summary | total_samples)" 400
}

@test "samples that differ in any way are kept apart, whatever their hashes" {
	python3 - >two <<-'PYTHON'
		import struct, sys
		def record(kind, body):
		    return struct.pack("<II", len(body) + 8, kind) + body
		def sample(cpu, image, offset):
		    return record(2, struct.pack("<Q4IH6B2Q", 99, 5, 5, 1, cpu, 1, 0, 0, 1, 0, 0, 40, image, offset))
		setup = struct.pack("<32s8s8s32sQ12I", b"timer", b"timer", b"timer", b"aarch64", 0, 8, 0, 0, 0, 0, 1,
		                    0, 0, 0, 1000000, 1, 1)
		images = [record(3, struct.pack("<QII4Q6I32s8s", cookie, *[0] * 12, b"", name))
		          for cookie, name in ((77, b"/one"), (78, b"/two"), (77 + 2**32, b"/three"))]
		# All but the last have one sum in their lower halves.
		samples = sample(0, 77, 9) * 10 + sample(0, 78, 8) * 20 + sample(0, 77 + 2**32, 9) * 30 + sample(2, 77, 9) * 40
		sys.stdout.buffer.write(b"OPSTREAM" + struct.pack("<II", 0x01020304, 2) + record(1, setup) +
		                        b"".join(images) + samples)
	PYTHON
	replay two --separate=cpu
	for case in cpu:0,image:/one,10 cpu:0,image:/two,20 cpu:0,image:/three,30 cpu:2,image:/one,40; do
		IFS=, read -r cpu image count <<<"$case"
		assert_equal "$(symbols "$PWD/session" "$cpu" "$image" | total_samples)" "$count"
	done
}
