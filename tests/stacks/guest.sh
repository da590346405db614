# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The start of each call-graph suite's script on the board.
set -e

SAMPLING=--event=CPU_CYCLES:40000
CHAIN_ROUNDS=100000

# record NAME COMMAND [SETTING...]: a session in /out/NAME. At this rate the unwinder falls
# behind on ARMv7, so the ring must hold all that it has yet to do.
record() {
	name=$1 command=$2
	shift 2
	echo "rig: recording $name" >/dev/console
	opcontrol --transient --session-dir="/out/$name" "$SAMPLING" --callgraph=64 --cpu-limit=50 \
		--cpu-buffer-size=32768 "$@" --start >/dev/null
	eval "$command"
	opcontrol --session-dir="/out/$name" --shutdown >/dev/null
}

every_chain() {
	for program in chain-*; do
		"./$program" "$CHAIN_ROUNDS"
	done
}

# Each call into the library then goes through the loader's lazy binder.
never_bound() {
	for build; do
		LD_BIND_NOT=1 "./chain-$build" 100000
	done
}

every_errand() {
	./errands sort 200
	./errands zero 3000
	./errands thread 3000
	./errands signal 150
	./errands-clock clock 400000
}

kernel_errands() {
	ip link set lo up
	./kernel-errands packets 12000
	./kernel-errands calls 200000
}

# capture_copies FILE COMMAND: the stream itself, with a copy of every user stack.
capture_copies() {
	echo 8 >/dev/oprofile/backtrace_depth
	echo tables >/dev/oprofile/unwind
	exec 3</dev/oprofile/buffer
	cat <&3 >"$1" &
	exec 3<&-
	echo 1 >/dev/oprofile/enable
	eval "$2"
	echo 0 >/dev/oprofile/enable
	echo 1 >/dev/oprofile/dump
	cat /dev/oprofile/dump_wait >/dev/null
	kill $!
	wait $! || true
}
