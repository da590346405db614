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

# judge SESSION PERCENT NAME...
judge() {
	local names=("${@:3}")
	report "$1" --format=json 2>/dev/null |
		"$STACKS/judge-chains" "$2" "${names[@]/#/chain-}"
}

# share_of SESSION AMONG PATTERN: of the samples whose folded stacks match AMONG, the
# percentage that match PATTERN too. Fails if there are too few to tell.
share_of() {
	report "$1" --format=folded 2>/dev/null | AMONG=$2 PATTERN=$3 awk '
		$0 !~ ENVIRON["AMONG"] { next }
		{ among += $NF }
		$0 ~ ENVIRON["PATTERN"] { matching += $NF; next }
		{ print "other: " $0 >"/dev/stderr" }
		END { print (among >= 100 ? 100 * matching / among : "only " among + 0 " samples") }'
}

assert_sort_reaches_main() {
	assert_between "$(share_of errands ';compare[; ]' \
		'^errands;[^[][^;]*;.*;main;sort_numbers;[^;]*(qsort|libc)[^;]*;(.*;)?compare[; ]')" 98 100
}

assert_musl_ends_cleanly() {
	local inside='((qsort(_r)?|trinkle|sift|wrapper_cmp|[^;]*ld-musl.so.);)+compare(;spin)? '
	assert_between "$(share_of musl ';(compare|spin) [0-9]' \
		"^errands-musl;(.stack cut: [a-z-]*.;|.*;main;sort_numbers;)$inside")" 100 100
}

# assert_zero_reaches_kernel PATTERN: that of the kernel's frames.
assert_zero_reaches_kernel() {
	assert_between "$(share_of errands ';read_zero[; ]' \
		"^errands;[^[].*;main;read_zeros;[^;]*read;(.*;)?$1")" 98 100
	assert_lacks "$(report errands --format=folded | grep '^errands;')" ";op_"
}

assert_threads_and_signals() {
	assert_between "$(share_of errands ';in_thread;spin' '^errands;[^[]')" 98 100
	assert_between "$(share_of errands ';on_signal;spin' \
		'^errands;.stack cut: signal.;on_signal;spin')" 100 100
	assert_between "$(share_of errands '^errands;.*(vdso|clock_gettime)' \
		';main;read_clock;|^errands;.stack cut: signal.;[^;]*;.*sigreturn')" 98 100
}
