# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2034
# For the suites on MIPS and RISC-V. Needs programs.bash and stacks.bash.

NO_TABLES=(-fomit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables)

# build_router_errands TRIPLE [FLAG...]
build_router_errands() {
	"$1-gcc" -O2 "${@:2}" -pthread -o "$PROGRAMS/errands" "$STACKS/errands.c"
	cp "$PROGRAMS"/errands{,-clock}
	"$1-gcc" -O2 "${@:2}" -o "$PROGRAMS/kernel-errands" "$STACKS/kernel_errands.c"
}

# boot_router BOARD [OPTION...] <SCRIPT: with those programs, and routers.sh's functions.
boot_router() {
	cat "$STACKS/routers.sh" - | boot "$@" --tools --timeout 400 --add "$PROGRAMS:work" \
		--package lua5.4 --add "$STACKS/debian/strings.lua" --workload waits
}

# A process has no stack of its own while it replaces its program, or ends.
assert_whole() {
	local matching among
	read -r matching among < <(report "$1" --format=folded "${@:4}" 2>/dev/null | grep "^$2;" |
		grep -Ev 'execve|do_exit' | awk '{ all += $NF } /^[^;]*;[^[]/ { whole += $NF } END { print whole + 0, all + 0 }')
	echo "# $1, $2: $matching of $among stacks are whole" >&3
	assert_between "$among" 200 100000000
	assert_between "$matching" $((among * $3 / 100)) "$among"
}

assert_errands() {
	assert_whole errands kernel-errands 95
	assert_stacks errands 100 ';on_signal;spin' '^errands;.stack cut: signal.;on_signal;spin'
	assert_whole errands errands-clock 95
	assert_contains "$(report errands --format=folded 2>/dev/null | grep '^errands;[^[]')" ';in_thread;spin'
}

# The receiving side runs only in a softirq, which leads back to the system call that sent.
assert_network_reaches_main() {
	TRULY=99 assert_stacks network 90 '^kernel-errands;.*;(udp_rcv|__udp4_lib_rcv|udp_sendmsg)[; ]' \
		'^kernel-errands;[^[].*;main;send_packets;.*;[^;]*sys_send[^;]*;'
	assert_contains "$(report network --format=folded 2>/dev/null | grep ';send_packets;')" ';net_rx_action;'
}

assert_waits_have_stacks() {
	assert_equal "$(<"$OUT/waits.status")" 0
	report waits --format=folded event:WALL state:all 2>/dev/null | grep -E '^[^;]*;[^[].*nanosleep.*;do_nanosleep[; ]'
	report waits --timeline >/dev/null
}

# assert_assembly SESSION IMAGE PATTERN
assert_assembly() {
	opannotate --assembly --session-dir="$OUT/$1" --root="$OUT/root" "$2" 2>/dev/null | grep -Eq "$3"
}

assert_python_frames() {
	assert_stacks python 100 ';leaf[^;]*[; ]' ';middle[^;]*;(.*;)?leaf'
}
