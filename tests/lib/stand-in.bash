# SPDX-License-Identifier: GPL-2.0
# oppush against tests/fleet/stand-in, on loopback. Needs fleet.bash, and $PPROF.

# start_stand_in [CERTIFICATE]: sets $URL. It works in the current directory.
start_stand_in() {
	local port
	coproc STAND_IN { exec "$TOP/tests/fleet/stand-in" . "$PPROF" "$@" 3>&-; }
	read -r port <&"${STAND_IN[0]}"
	URL=http${1:+s}://127.0.0.1:$port
	touch accepted
}

stop_stand_in() { [[ ! ${STAND_IN_PID:-} ]] || kill "$STAND_IN_PID"; }

# push ARG...: its pid is left for the stand-in's "kill".
push() {
	# shellcheck disable=SC2016
	sh -c 'echo $$ >victim; exec oppush "$@"' - --url="$URL" -p "$WORK/builds" --back-off=1 "$@"
}

# uploads EXPRESSION: of "all" that were accepted, and "once", which is those that the server would keep.
uploads() {
	python3 -c 'import json, sys
all = [json.loads(line) for line in open("accepted")]
once = list({(json.dumps(each["labels"]), round(1000 * each["time"])): each for each in all}.values())
print(*eval("(" + sys.argv[1] + ",)"))' "$1"
}

# assert_all_arrived COUNT DIRECTORY: so many uploads, each with one ID, hold just what opreport finds there.
assert_all_arrived() {
	local rows name
	rows=$(fleet -nl "$2/" 2>/dev/null)
	assert_equal "$(uploads 'len(once), len({each["id"] for each in all}), len({json.dumps(each) for each in all})')" "$1 $1 $1"
	for name in sixty thirty ten; do
		assert_equal "$(uploads "sum(each['leaves'].get('$name', 0) for each in once)")" "$(samples_of "$name" <<<"$rows")"
	done
	assert_equal "$(uploads 'sum(each["amount"] for each in once)')" "$(total_samples <<<"$rows")0000000"
	assert_equal "$(find "$2" -name '*.op' ! -path '*/sent/*')" ''
}

# make_spool COUNT: that many files under spool/, of both versions, from the last half hour.
make_spool() {
	local n version
	for ((n = 0; n < $1; n++)); do
		version=$( ((n % 2)) && echo B || echo A)
		echo "spool/dev$((n % 2))/$n.op $((NOW - 1800 + 10 * n)) $WORK/$version 10 500 $n dev$((n % 2)) version=$version"
	done | make_fleet
}

prepare_uploads() {
	build_versions
	template A A 600 300 100
	template B B 600 400 100
	PPROF=$("$TOP/tests/stacks/fetch" pprof)
	export PPROF
}
