# SPDX-License-Identifier: GPL-2.0
# For the suites on names: builds programs whose answer is known, and sessions with exact counts.

SOURCES=$TOP/tests/symbols
WORK=$BATS_FILE_TMPDIR
ARM64=aarch64-linux-gnu
ARM=arm-linux-gnueabihf

# build TRIPLE OUTPUT SOURCE [FLAG...]: SOURCE is in tests/symbols.
build() {
	"$1-gcc" -O2 -g -D_GNU_SOURCE -o "$2" "$SOURCES/$3" "${@:4}"
}

# address_of FILE SYMBOL [OFFSET], in hex and without a Thumb bit.
address_of() {
	local found
	found=$(readelf -sW "$1" | awk -v name="$2" '$8 == name { print $2; exit }')
	[[ $found ]] || fail "$1 has no symbol $2" || return
	printf '%x\n' $(((0x$found & ~1) + ${3:-0}))
}

build_id_of() { readelf -n "$1" 2>/dev/null | sed -n 's/.*Build ID: //p'; }

# build_id_path ROOT FILE: where a debug tree keeps FILE's debug file. Makes its directory.
build_id_path() {
	local id
	id=$(build_id_of "$2")
	mkdir -p "$1/usr/lib/debug/.build-id/${id:0:2}"
	echo "$1/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
}

# make_session DIR [NAME] <SCRIPT: see make-session.c.
make_session() {
	[[ -x $WORK/make-session ]] ||
		cc -D_GNU_SOURCE -I"$TOP" -I"$TOP/userland/lib" -o "$WORK/make-session" \
			"$SOURCES/make-session.c" "${OPROFILE_BUILD:-$TOP/build}/host/obj/librecorder.a" \
			-ldw -lelf
	mkdir -p "$1/samples/${2:-current}"
	"$WORK/make-session" "$1/samples/${2:-current}"
}

# shares_script FILE NAME: samples of shares.c, built as FILE and recorded as NAME.
shares_script() {
	cat <<-SCRIPT
		event CPU_CYCLES 100000
		file $1 $2
		program
		at $(address_of "$1" sixty 4) 60
		at $(address_of "$1" thirty 4) 30
		at $(address_of "$1" ten) 10
	SCRIPT
}

# debian_files ARCH PACKAGE...: print a tree of those packages and their libraries.
debian_files() {
	# shellcheck disable=SC2016
	bash -c '. "$0/cache.bash"; . "$0/debian.bash"; debian_tree "$@"' "$TOP/tests/rig" "$@"
}

# assert_shares REPORT NAME=PERCENT...: each within 2 points, and under 1% in any other name.
# Each function ran in $STRETCHES spells at most: 2 unless set, and countless if set empty.
assert_shares() {
	local report=$1 pair named=0 all
	shift
	printf '%s\n' "$report"
	all=$(total_samples <<<"$report")
	for pair; do named=$((named + $(samples_of "${pair%=*}" <<<"$report"))); done
	for pair; do
		assert_share "$(samples_of "${pair%=*}" <<<"$report")" "$named" "${pair##*=}" 2 \
			"${STRETCHES-2}" || return
	done
	# The rest is the program's start and end.
	((named == all)) || assert_share $((all - named)) "$all" 0..0.4 0.6 2
}

# refuses TEXT COMMAND...: fails with one line on stderr that holds TEXT, and no output.
# shellcheck disable=SC2154
refuses() {
	run -1 --separate-stderr "${@:2}"
	assert_equal "$output" "" && assert_equal "${#stderr_lines[@]}" 1 &&
		assert_contains "$stderr" "$1"
}

# link_with LINKER TRIPLE OUTPUT SOURCE [FLAG...]: a cross gcc finds lld and mold only by -B.
link_with() {
	local linker=$1 directory=$WORK/linker-$1
	if [[ $linker == bfd ]]; then
		build "${@:2}"
	else
		mkdir -p "$directory" && ln -sf "$(command -v "ld.$linker")" "$directory/ld"
		build "${@:2}" -B"$directory"
		readelf -p .comment "$3" | grep -qi "$linker" || fail "$3 was not linked by $linker"
	fi
}

# As sstrip does, to a 64-bit file.
drop_section_headers() {
	dd if=/dev/zero of="$1" bs=1 seek=40 count=8 conv=notrunc status=none
	dd if=/dev/zero of="$1" bs=1 seek=60 count=4 conv=notrunc status=none
}

# build_go GOARCH OUTPUT [FLAG...]: tests/stacks/chain.go. Its runtime is compiled once for all runs.
build_go() {
	GOCACHE=${OPROFILE_BUILD:-$TOP/build}/go GOARCH=$1 GOFLAGS='' CGO_ENABLED=0 \
		/usr/bin/go build -o "$2" "${@:3}" "$TOP/tests/stacks/chain.go"
}

# assert_unnamed_shares SESSION FILE: FILE is shares.c, and a stripped copy of it was recorded.
assert_unnamed_shares() {
	local name shares=()
	for name in sixty=60 thirty=30 ten=10; do
		shares+=("symbols)+0x$(address_of "$2" "${name%=*}")=${name#*=}")
	done
	assert_shares "$(symbols "$1" --split-unnamed -x "*/${2##*/}")" "${shares[@]}"
}
