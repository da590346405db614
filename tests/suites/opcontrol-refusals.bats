#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Bad input gives one line that names the cause, status 1, and changes nothing.

load ../lib/common

# Each line is the arguments, then part of the message.
EVENTS='-e CPU_CYLCES:1000|Did you mean CPU_CYCLES?
-e CPU_CYCLES:many|Invalid count for event
-e CPU_CYCLES:0|Invalid count for event
-e CPU_CYCLES:1000:7|Invalid unit mask
-e L1D_CACHE:1000|not implemented by CPUs 0
-e CPU_CYCLES:10 -e CPU_CYCLES:20|All events must be distinct.
-e $(reboot):1|No such event
--metrics --source=timer|--metrics needs the counters
--start --source=timer -e INST_RETIRED:1000|timer'
OPTIONS='--frobnicate|Unknown option "--frobnicate"
-st|Unknown option "-st"
--start --stop|Option "--stop" not valid with other options.
--dump --callgraph=3|Option "--dump" not valid with other options.
--setup|No options specified for --setup.
--event|needs a value
--reset=yes|takes no value
--verbose --stop|may only be used with --start
--xen=x|not supported
--callgraph=257|--callgraph: "257" is not a number from 0 to 256
--cpu-budget=0.005|--cpu-budget: "0.005" is not auto, off, or a percentage from 0.01 to 50
--cpu-budget=50.01|is not auto, off, or a percentage
--callgraph=3 --buffer-size=lots|--buffer-size: "lots" is not a number
--buffer-size=2048 --buffer-watershed=2048|must be less than the buffer size
--separate=lib,colour|"colour" is not one of
--kernel-range=c000|START,END in hexadecimal
--start --source=perf --cpu-buffer-size=64|CONFIG_PERF_EVENTS
--start --verbose=loudly|loudly'
PATHS='--session-dir=/work/split/x|Cannot use "/work/split/x"
--start --session-dir=/proc/x|/proc/x
--session-dir=~/x|not a full path
--image=/no/such|"/no/such" is not a file
--save=../x|no directory part
--vmlinux=/no/such|"/no/such" doesn'"'"'t exist
--vmlinux=zImage|is a zImage. Give the ELF file "vmlinux"
--vmlinux=uImage|is a uImage. Give the ELF file "vmlinux"
--vmlinux=Image|is a raw arm64 Image
--vmlinux=bzImage|is a bzImage
--vmlinux=cases|is not an ELF file'

# kernel_head BOARD NAME: the start of a real kernel image.
kernel_head() {
	head -c 4096 "$("$TOP/tests/rig/board" "$1" --print kernel)/image" >"$BATS_FILE_TMPDIR/work/$2"
}

setup_file() {
	local work=$BATS_FILE_TMPDIR/work
	mkdir "$work"
	printf '%s\n' "$EVENTS" "$OPTIONS" "$PATHS" >"$work/cases"
	kernel_head armv7 zImage
	kernel_head arm64-bare Image
	kernel_head x86 bzImage
	mkimage -A arm -C none -d "$work/zImage" "$work/uImage"
	boot arm64-bare --workload split --add "$work:work" <<-'GUEST'
		state() {
			set +f
			md5sum /dev/oprofile/reader_pid /dev/oprofile/cpu_buffer_size /root/.oprofile/* \
				/var/lib/oprofile/samples/*/profile
			set -f
		}
		opcontrol --start -e CPU_CYCLES:50000 && ./split 1 && opcontrol --shutdown
		state >/out/before
		n=0
		while IFS='|' read -r arguments _; do
			n=$((n + 1))
			step "case$n" opcontrol $arguments
			state >"/out/after$n"
		done <cases
	GUEST
}

all_refused() {
	local line n
	assert_contains "$(<"$OUT/before")" samples/current/profile
	while read -r line; do
		n=$(grep -nxF -e "$line" "$BATS_FILE_TMPDIR/work/cases" | cut -d: -f1)
		load_step "case$n"
		assert_equal "$status:$output:$(wc -l <<<"$stderr")" 1::1
		assert_contains "$stderr" "${line#*|}"
		diff "$OUT/before" "$OUT/after$n"
	done <<<"$1"
}

@test "bad events" { all_refused "$EVENTS"; }
@test "bad options and values" { all_refused "$OPTIONS"; }
@test "bad paths, and kernel images that are not vmlinux" { all_refused "$PATHS"; }
