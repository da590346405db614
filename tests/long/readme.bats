#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The README's commands for a board, as they are written, in the home of a user who has a kernel
# tree and a sysroot, and no libraries of the board's on the host.

load ../lib/common

setup() {
	unset MAKEFLAGS MAKELEVEL O
	OUT=$BATS_TEST_TMPDIR/out USER_HOME=$BATS_FILE_TMPDIR/home
	rm -rf "$USER_HOME"
	mkdir -p "$USER_HOME/rootfs"
	cd "$USER_HOME" || return
}

# block PATTERN [PAGE]: the commands in the first block of the page that has a match.
block() {
	awk -v pattern="$1" '/^```/ && text ~ pattern && inside { printf "%s", text; found = 1; exit }
		/^```/ { inside = !inside; text = ""; next } { text = text $0 "\n" }
		END { exit !found }' "${2:-$TOP/README.md}"
}

# as_user <COMMANDS: the report tools are those that the suites use, as installing needs root.
as_user() { grep -vE '^(scp|sudo apt|make tools) ' | HOME=$USER_HOME MAKEFLAGS="-s -j$(nproc)" bash -e; }

# furnish BOARD ARCH
furnish() {
	ln -s "$("$TOP/tests/rig/board" "$1" --print kernel)/build" linux
	ln -s "$(rig_call debian_tree "$2" libdw-dev libelf-dev liblzma-dev zlib1g-dev libbz2-dev)" sysroot
}

unpack_dist() {
	make -s -C "$TOP" O="$BATS_TEST_TMPDIR" dist
	mkdir oprofile && tar -C oprofile --strip-components=1 -xf "$BATS_TEST_TMPDIR"/oprofile-*.tar.gz
}

# assert_callers OPREPORT_ARG...: of split.c's three functions, all the way out.
assert_callers() {
	local stacks
	stacks=$(loudly opreport --format=folded "$@" | grep -E ';(sixty|thirty|ten) [0-9]+$')
	assert_between "$(wc -l <<<"$stacks")" 3 1000
	assert_equal "$(grep -v '^app;.*;main;' <<<"$stacks")" ''
}

installs_and_records() {
	local promised
	furnish arm64-bare arm64
	(cd oprofile && block 'make install-recorder' | as_user)
	promised=$(grep -oE 'unwinder: [0-9]+ KB' "$TOP/README.md" | tr -dc 0-9)
	assert_near $(($(find rootfs -type f -exec cat {} + | wc -c) / 1024)) "$promised" "$promised / 10"
	block 'opcontrol --event' >commands
	boot arm64-bare --timeout 60 --no-profiler --add rootfs:. --add commands --workload split <<-'GUEST'
		set -e
		mv split app
		step without_libdw sh -e commands
		cp -r /var/lib/oprofile /out/session
	GUEST
	load_step without_libdw
	assert_equal "$status $(grep -c warning: <<<"$stderr")" '0 1'
	assert_contains "$stderr" 'opunwind does not run'
	assert_contains "$(<"$OUT/session/samples/oprofiled.log")" libdw.so
	cp "$OUT"/root/work/{split,app}
	assert_callers --session-dir="$OUT/session" --root="$OUT/root"
}

@test "from a clone, what is installed has the size that the README gives, and records" {
	[[ -e $TOP/.git ]] || skip 'not a clone'
	git clone -q "file://$TOP" oprofile
	installs_and_records
}

@test "from the tarball too" {
	unpack_dist
	installs_and_records
}

@test "the bundle records on ARMv7 with a read-only root and the least busybox, and leaves nothing" {
	local recording=$TOP/Documentation/recording.md
	unpack_dist
	furnish armv7 armhf
	(cd oprofile && block 'make bundle' | sed 's/aarch64-linux-gnu/arm-linux-gnueabihf/' | as_user)
	mkdir rootfs/work
	arm-linux-gnueabihf-gcc -O2 -g -D_GNU_SOURCE -o rootfs/work/app "$TOP/tests/workloads/split.c"
	block zcat >commands
	block hexdump "$recording" | grep hexdump >serial
	boot armv7 --timeout 120 --shift 4 --least-busybox --read-only --no-profiler --add rootfs:. --add commands \
		--add serial --add oprofile/build/board/oprofile-bundle.tar.gz <<-'GUEST'
			set -e
			state() { find / /dev /tmp -xdev | sort; cat /proc/mounts /proc/modules; }
			cp oprofile-bundle.tar.gz /tmp
			step refused sh -c 'touch /file || tar -czf /tmp/x /etc || base64 /init'
			state >/out/before
			step readme sh -e commands
			step serial sh serial
			step classic sh -ec 'export PATH=/tmp/oprofile:$PATH
				opcontrol --transient --start --session-dir=/tmp/s --timeline=5; ./app 100
				opcontrol --snapshot=a; opcontrol --save=b; opcontrol --status; opcontrol --reset; opcontrol --deinit
				ls /tmp/s/samples/a/profile /tmp/s/samples/b/profile; rm -r /tmp/s; rmdir /dev/oprofile
				operf -o /tmp/app.op ./app 100'
			rm -r /tmp/oprofile /tmp/app.op
			state >/out/after
		GUEST
	load_step refused
	[[ $status != 0 ]]
	load_step classic
	assert_equal "$status" 0
	load_step readme
	assert_equal "$status" 0
	assert_contains "$output" 'stacks  ok'
	assert_equal "$(diff "$OUT"/{before,after})" ''
	cp "$OUT/serial.out" serial.log
	block hexdump "$recording" | grep serial.log | as_user
	cp -a "$OUT"/root/lib rootfs/
	block 'opreport -l' | as_user >reports
	assert_contains "$(<reports)" 'spin(6 * turns)'
	[[ -s report.html ]]
	assert_callers app.op --root=rootfs
}

@test "what is missing is named before anything is compiled" {
	local make=(make -k -C "$TOP" O="$PWD/objects" CROSS_COMPILE=aarch64-linux-gnu-)
	furnish armv7 armhf
	run -2 "${make[@]}" install-unwinder SYSROOT="$PWD/rootfs"
	assert_contains "$output" 'does not find them: elfutils/libdw.h gelf.h libdw libelf'
	run -2 "${make[@]}" install-recorder KDIR="$PWD/linux"
	assert_contains "$output" 'is for arm, and aarch64-linux-gnu-gcc builds for aarch64'
	run -2 "${make[@]}" bundle UNWINDER=0
	assert_contains "$output" 'No kernel build tree: set KDIR'
	run -2 "${make[@]}" unwinder CROSS_COMPILE=no-such-
	assert_contains "$output" 'There is no compiler no-such-gcc'
	assert_equal "$(find objects -name '*.o')" ''
}

# Neither SDK is at hand. These are the variables that their scripts export.
@test "an SDK's environment is enough, and a copied root's absolute links are followed within it" {
	local lib=usr/lib/arm-linux-gnueabihf
	furnish armv7 armhf
	CC="arm-linux-gnueabihf-gcc -mthumb --sysroot=$PWD/sysroot" CROSS_COMPILE=arm-linux-gnueabihf- ARCH=arm \
		CFLAGS=' -O2 -pipe -g' LDFLAGS='-Wl,-O1 -Wl,--as-needed' KERNELDIR=$PWD/linux \
		PKG_CONFIG_SYSROOT_DIR=$PWD/sysroot PKG_CONFIG_PATH=$PWD/sysroot/$lib/pkgconfig \
		make -s -C "$TOP" O="$PWD/sdk" has-kernel "$PWD/sdk/obj/has-unwinder"
	cp -al sysroot/ copy || cp -a sysroot/ copy
	rm "copy/$lib/libz.a"
	ln -sf "/${lib#usr/}/libz.so.1" "copy/$lib/libz.so"
	make -s -C "$TOP" O="$PWD/objects" CROSS_COMPILE=arm-linux-gnueabihf- SYSROOT="$PWD/copy" "$PWD/objects/obj/has-unwinder"
}
