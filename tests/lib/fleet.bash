# SPDX-License-Identifier: GPL-2.0
# Many profiles, drawn from sessions of shares.c whose every count is known. Needs programs.bash.

# Tuesday 2025-01-07, at midnight in UTC.
TUESDAY=1736208000
export TZ=UTC

# make_fleet <SCRIPT: see make-fleet.c.
make_fleet() {
	[[ -x $WORK/make-fleet ]] ||
		cc -O1 -D_GNU_SOURCE -I"$TOP" -I"$TOP/userland/lib" -o "$WORK/make-fleet" \
			"$TOP/tests/fleet/make-fleet.c" "${OPROFILE_BUILD:-$TOP/build}/host/obj/librecorder.a" -lz
	"$WORK/make-fleet"
}

# template NAME BUILD SIXTY THIRTY TEN [MORE]: $WORK/NAME, with so many samples of 10 ms in each function.
template() {
	local file=$WORK/builds/$2/app
	{
		printf '%s\n' 'event CPU_CYCLES 10000000 0 10000000' 'depth 8' "file $file /bin/app" program 'thread 1 app app'
		printf "call $(address_of "$file" main 4)\nat %s %s\n" "$(address_of "$file" sixty 4)" "$3" \
			"$(address_of "$file" thirty 4)" "$4" "$(address_of "$file" ten 4)" "$5"
		[[ ! ${6:-} ]] || echo "$6"
	} | make_session "$WORK/templates" "$1"
	mv "$WORK/templates/samples/$1/profile" "$WORK/$1"
}

# Version A is for arm64, and B for 32-bit ARM.
build_versions() {
	mkdir -p "$WORK"/builds/{A,B}
	build "$ARM64" "$WORK/builds/A/app" shares.c
	build "$ARM" "$WORK/builds/B/app" shares.c
}

# fleet ARG...: opreport, with both builds at hand.
fleet() { loudly opreport --image-path="$WORK/builds" "$@"; }

# split_devices SEED FORMAT: the two sides of a comparison, with about 10 and 20 of the first 30 hosts.
split_devices() {
	awk -v x="$1" -v format=" label:host=$2" 'BEGIN {
		for (i = 0; i < 30; i++) {
			x = (x * 1103 + 12345) % 65537
			side[x % 3 > 0] = side[x % 3 > 0] sprintf(format, i)
		}
		print "{" side[0] " } {" side[1] " }"
	}'
}

# json EXPRESSION: of the JSON on standard input, which is "it".
json() { python3 -c 'import json, sys; it = json.load(sys.stdin); print(*eval("(" + sys.argv[1] + ",)"))' "$1"; }
