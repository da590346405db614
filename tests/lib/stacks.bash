# SPDX-License-Identifier: GPL-2.0
# For the suites on call graphs: programs whose stacks are known, and ways to read those.
# Needs programs.bash.

STACKS=$TOP/tests/stacks
PROGRAMS=$BATS_FILE_TMPDIR/programs

# compile TRIPLE gcc|clang ARG...
compile() {
	if [[ $2 == clang ]]; then
		clang --target="$1" "${@:3}"
	else
		"$1-gcc" "${@:3}"
	fi
}

# build_chain TRIPLE COMPILER NAME [FLAG...]: chain.c as NAME, with a library of its own.
build_chain() {
	mkdir -p "$PROGRAMS"
	compile "$1" "$2" -O2 "${@:4}" -shared -fPIC -o "$PROGRAMS/lib$3.so" "$STACKS/chain_library.c"
	compile "$1" "$2" -O2 "${@:4}" -o "$PROGRAMS/chain-$3" "$STACKS/chain.c" \
		-L"$PROGRAMS" -l"$3" -Wl,-rpath,/work
}

# build_errands TRIPLE: as a distribution would, with the compiler's defaults.
build_errands() {
	mkdir -p "$PROGRAMS"
	"$1-gcc" -O2 -g -pthread -o "$PROGRAMS/errands" "$STACKS/errands.c"
	# The vDSO also holds the return from a signal, which must not pass for reading the clock.
	cp "$PROGRAMS"/errands{,-clock}
}

# build_awkward_errands TRIPLE
build_awkward_errands() {
	mkdir -p "$PROGRAMS"
	"$1-gcc" -O2 -o "$PROGRAMS/kernel-errands" "$STACKS/kernel_errands.c"
	"$1-gcc" -O2 -fno-omit-frame-pointer -fno-stack-clash-protection -o "$PROGRAMS/memory-errands" \
		"$STACKS/memory_errands.c"
}

# build_musl_errands TRIPLE ARCH: against Debian's musl, which has no unwind tables.
build_musl_errands() {
	local musl=${1/gnu/musl} tree
	tree=$(debian_files "$2" musl-dev musl)
	mkdir -p "$PROGRAMS"
	cp -L "$tree"/lib/ld-musl-*.so.1 "$PROGRAMS/ld-musl.so"
	"$1-gcc" -O2 -g -nostdinc -isystem "$tree/usr/include/$musl" -nostdlib \
		-o "$PROGRAMS/errands-musl" "$tree/usr/lib/$musl"/{Scrt1,crti,crtn}.o \
		"$STACKS/errands.c" -L"$tree/usr/lib/$musl" -lc -lgcc -Wl,-dynamic-linker,/work/ld-musl.so
}

# boot_programs BOARD [OPTION...] <SCRIPT: with those programs, and guest.sh's functions.
boot_programs() {
	cat "$STACKS/guest.sh" - | boot "$@" --tools --add "$PROGRAMS:work"
}

# assert_mostly PART WHOLE PERCENT: no less than PERCENT of the samples, of which there must be
# enough that chance cannot take them there from the truth: $TRULY percent, or 99.9 if unset.
assert_mostly() {
	local truth=${TRULY:-99.9}
	assert_share "$1" "$2" "$truth..100" "$(awk "BEGIN { print $truth - $3 }")"
}

# judge SESSION PERCENT NAME...: those builds of chain.c have no false frame, and no less than
# PERCENT of their stacks are whole.
judge() {
	local profile=$BATS_TEST_TMPDIR/$1.json name counts
	report "$1" --format=json >"$profile" 2>/dev/null
	for name in "${@:3}"; do
		counts=$("$STACKS/judge-chains" "chain-$name" <"$profile") || return
		(($2 == 0)) || assert_mostly "${counts% *}" "${counts#* }" "$2" || return
	done
}

# count_stacks SESSION AMONG PATTERN: of the samples whose folded stacks match AMONG, how many
# match PATTERN too, and of how many.
count_stacks() {
	report "$1" --format=folded 2>/dev/null | AMONG=$2 PATTERN=$3 awk '
		# Namesakes in two files are numbered.
		{ gsub(/ #[0-9]+/, "") }
		$0 !~ ENVIRON["AMONG"] { next }
		{ among += $NF }
		$0 ~ ENVIRON["PATTERN"] { matching += $NF; next }
		{ print "other: " $0 >"/dev/stderr" }
		END { print matching + 0, among + 0 }'
}

# assert_stacks SESSION PERCENT AMONG PATTERN: no less than PERCENT of those samples match.
assert_stacks() {
	local matching among
	read -r matching among < <(count_stacks "$1" "$3" "$4")
	if (($2 < 100)); then
		assert_mostly "$matching" "$among" "$2"
	else
		assert_equal "$matching" "$among" && assert_between "$among" 100 100000000
	fi
}

assert_sort_reaches_main() {
	assert_stacks errands 98 ';compare[; ]' \
		'^errands;[^[][^;]*;.*;main;sort_numbers;[^;]*(qsort|libc)[^;]*;(.*;)?compare[; ]'
}

assert_musl_ends_cleanly() {
	local inside='((qsort(_r)?|trinkle|sift|wrapper_cmp|[^;]*ld-musl.so.);)+compare(;spin)? '
	assert_stacks musl 100 ';(compare|spin) [0-9]' \
		"^errands-musl;(.stack cut: [a-z-]*.;|.*;main;sort_numbers;)$inside"
}

# assert_zero_reaches_kernel PATTERN: that of the kernel's frames.
assert_zero_reaches_kernel() {
	assert_stacks errands 98 ';read_zero[; ]' \
		"^errands;[^[].*;main;read_zeros;[^;]*read;(.*;)?$1"
	assert_lacks "$(report errands --format=folded | grep '^errands')" ";op_"
}

assert_threads_and_signals() {
	assert_stacks errands 98 ';in_thread;spin' '^errands;[^[]'
	assert_stacks errands 100 ';on_signal;spin' '^errands;.stack cut: signal.;on_signal;spin'
	assert_equal "$(report errands --format=folded 2>/dev/null | grep '^errands;.*\[vdso' | grep -v 'cut: signal')" ''
	assert_stacks errands 98 '^errands-clock;.*(\[vdso|clock_gettime)' ';main;read_clock;'
}

# assert_forked_child_is_whole SESSION
assert_forked_child_is_whole() {
	assert_stacks "$1" 100 '^memory-errands;.*spin [0-9]' '^memory-errands;[^[].*;main;set_up;serve;in_child;spin '
}

assert_guard_page_is_not_copied() {
	LC_ALL=C grep -aqE 'R{512}' "$OUT/guard.raw" || fail 'no copy reached the top of the stack' || return
	run -1 env LC_ALL=C grep -acE 'G{300}' "$OUT/guard.raw"
}

# assert_helper_has_caller SESSION
assert_helper_has_caller() {
	assert_equal "$(<"$OUT/$1/samples/current/stats/sample_lost_no_mapping")" 0
	assert_stacks "$1" 100 ';__kuser_cmpxchg [0-9]' '^[^;]*;[^[].*;main;call_helper;__kuser_cmpxchg '
	assert_contains "$(symbols "$1" | grep __kuser_cmpxchg)" '[vectors]'
}

# These functions run only in a softirq. One that the kernel hands to ksoftirqd is not counted.
assert_softirq_reaches_main() {
	local receiving='net_rx_action|process_backlog|_*netif_receive_skb|ip_rcv|ip_local_deliver|ip_protocol_deliver'
	receiving+='|__udp4_lib_(rcv|lookup)|udp4_lib_lookup2|udp_(queue|unicast)_rcv|__udp_enqueue_schedule_skb'
	TRULY=98 assert_stacks kernel 85 "^kernel-errands;.*;($receiving)[^;]* [0-9]" \
		'^kernel-errands;[^[].*;main;send_packets;.*;__sys_sendto;.*;net_rx_action[; ]'
}

# assert_kernel_stacks_are_whole TRULY PERCENT: a step that goes wrong ends in no code, or is cut.
assert_kernel_stacks_are_whole() {
	assert_lacks "$(report kernel --format=folded 2>/dev/null)" 'outside any module'
	TRULY=$1 assert_stacks kernel "$2" '^kernel-errands;' '^kernel-errands;[^[]'
}

# build_runtimes TRIPLE GOARCH: programs whose stacks do not start at main, or are not C's.
build_runtimes() {
	mkdir -p "$PROGRAMS"
	"$1-gcc" -O2 -o "$PROGRAMS/fibers" "$STACKS/fibers.c"
	build_go "$2" "$PROGRAMS/goroutine" -ldflags='-s -w'
}

assert_fiber_is_whole() { assert_stacks "$1" 100 ';in_fiber [0-9]' '^fibers;fiber;in_fiber '; }

assert_goroutine_is_whole() {
	assert_stacks "$1" 95 ';main.leaf [0-9]' '^goroutine;runtime.goexit;(main.main.func1;)?main.worker;main.middle;main.leaf '
}

# assert_true_throws SESSION: no stack has a call that throws.cc does not make.
assert_true_throws() {
	assert_equal "$(report "$1" --format=folded 2>/dev/null |
		grep -E ';throws;(cleans|catches)|;cleans;(cleans|catches)|;catches;(catches|throws)|;main;(cleans|throws|_Unwind_R)|;catches;_Unwind_R')" ''
	# A tenth of the time goes on installing handlers, where stacks are cut.
	TRULY=87 assert_stacks "$1" 82 '^throws;.*_Unwind' '^throws;[^[].*;main;catches;'
}
