#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Real libraries at every few addresses, and the report tools on other word sizes and byte orders.

load ../lib/common
load ../lib/programs

# sweep FILE STEP: samples all through its code.
sweep() {
	local start size
	read -r start size < <(readelf -SW "$1" | sed -n 's/.* \.text *[A-Z]* *\([0-9a-f]*\) [0-9a-f]* \([0-9a-f]*\).*/\1 \2/p')
	printf 'event CPU_CYCLES 100000\nfile %s /lib/swept.so\n' "$1"
	seq $((0x$start)) "$2" $((0x$start + 0x$size - 1)) | xargs printf 'at %x 1\n'
}

# sweep_agrees FILE TREE STEP
sweep_agrees() {
	local id debug=$1
	id=$(build_id_of "$1")
	[[ ! -e $2/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug ]] ||
		debug=$2/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	sweep "$1" "$3" | make_session "$BATS_TEST_TMPDIR"
	run -0 "$SOURCES/second-opinion" "$debug" \
		< <(opreport -dgn -D none --session-dir="$BATS_TEST_TMPDIR" --root="$2" "$1")
	echo "# ${1##*/}: $output addresses" >&3
	assert_between "$output" 10000 1000000
}

@test "arm64 glibc has the symbols and lines of binutils or elfutils throughout" {
	tree=$(debian_files arm64 libc6-dbg libstdc++6-12-dbg)
	sweep_agrees "$tree/lib/$ARM64/libc.so.6" "$tree" 28
}

@test "so has Thumb glibc" {
	tree=$(debian_files armhf libc6-dbg)
	sweep_agrees "$tree/lib/$ARM/libc.so.6" "$tree" 26
}

@test "so has libstdc++" {
	tree=$(debian_files arm64 libc6-dbg libstdc++6-12-dbg)
	sweep_agrees "$tree/usr/lib/$ARM64/debug/libstdc++.so.6" "$tree" 28
}

# build_for DEBIAN_ARCH TRIPLE QEMU: writes $WORK/TRIPLE/run, which runs one of the programs.
build_for() {
	local root libs
	root=$(debian_files "$1" libdw-dev libelf-dev libiberty-dev liblzma-dev zlib1g-dev)
	libs=$root/usr/lib/$2:$root/lib/$2
	env -u MAKEFLAGS make -s -C "$TOP" -j2 O="$WORK/$2" CROSS_COMPILE="$2-" recorder-programs tools \
		TOOL_CPPFLAGS="-idirafter $root/usr/include" \
		TOOL_LDLIBS="-L/usr/$2/lib -L${libs%:*} -Wl,-rpath-link,$libs -ldw -lelf -lz -llzma -liberty -lm"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\np=$1\nshift\nexec %s -L %s -E LD_LIBRARY_PATH=%s %s/bin/$p "$@"\n' \
		"$3" "$root" "$libs" "$WORK/$2" >"$WORK/$2/run"
	chmod +x "$WORK/$2/run"
}

@test "32-bit, 64-bit and big-endian machines read one another's sessions alike" {
	local board triple command
	cd "$WORK"
	build_for s390x s390x-linux-gnu qemu-s390x
	build_for armhf "$ARM" qemu-arm
	for board in arm64 armv7; do
		boot "$board" --out "$WORK/$board" --workload split --test-module early <<-'SCRIPT'
			set -e
			opcontrol --start -e cycles:100000 --callgraph=16 --session-dir=/out/session
			./split 200
			insmod early.ko loops=10000000
			opcontrol --shutdown
		SCRIPT
		for triple in s390x-linux-gnu "$ARM"; do
			rm -rf archive
			"$triple/run" oparchive -o archive --session-dir="$board/session" --root="$board/root" -p "$board/root/work"
			for command in -f -dgf -c; do
				opreport "$command" --session-dir="$board/session" --root="$board/root" -p "$board/root/work" >expected
				diff expected <("$triple/run" opreport "$command" archive:archive)
				diff expected <(opreport "$command" archive:archive)
			done
			assert_contains "$(<expected)" early_sixty
		done
	done
}
