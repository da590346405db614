#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opreport --format, read back by the programs that each format is for.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/known

# Self and inclusive samples, as opreport prints them.
TOTALS="clear_page 120 120
hash 600 600
main 0 900
parse 50 150
render 30 750
shade 200 820"

setup_file() {
	make_known_sessions
	PPROF=$("$STACKS/fetch" pprof)
	export PPROF
}

# save SESSION FORMAT [OPTION...]: into $FILE.
save() {
	FILE=$BATS_TEST_TMPDIR/$1.$2
	known "$1" opreport --format="$2" -o "$FILE" "${@:3}"
}

# with_pstats PYTHON: "stats" is $FILE, loaded.
with_pstats() { python3 -c "import pstats, sys; stats = pstats.Stats(sys.argv[1]); $1" "$FILE"; }
with_json() { python3 -c "import json, sys; profile = json.load(open(sys.argv[1])); $1" "$FILE"; }

@test "opreport itself gives the totals that the exports are held to" {
	assert_equal "$(known plain opreport -ln --sort=inclusive | awk '{ print $NF, $1, $3 }' | sort)" "$TOTALS"
}

@test "pstats sorts by cumulative time, and lists callers and callees" {
	save plain pstats
	run -0 with_pstats 'stats.sort_stats("cumtime").print_stats()'
	assert_contains "$output" "0 function calls in 1.000 seconds"
	assert_equal "$(awk '$1 == 0 && $2 ~ /^0\./ { print $2, $3, $4 }' <<<"$output")" "\
0.000 0.900 /src/known.c:37(main)
0.200 0.820 /src/known.c:17(shade)
0.030 0.750 /src/known.c:25(render)
0.600 0.600 /src/known.c:11(hash)
0.050 0.150 /src/known.c:31(parse)
0.120 0.120 /vmlinux:0(clear_page)
0.000 0.100 [stack"
	run -0 with_pstats 'stats.print_callers("hash")'
	assert_contains "$(tr -s ' \n' ' ' <<<"$output")" \
		"(hash) <- 0 0.500 0.500 /src/known.c:17(shade) 0 0.100 0.100 /src/known.c:31(parse)"
	run -0 with_pstats 'stats.print_callees("main")'
	assert_contains "$(tr -s ' \n' ' ' <<<"$output")" \
		"(main) -> 0 0.030 0.750 /src/known.c:25(render) 0 0.050 0.150 /src/known.c:31(parse)"
}

@test "pstats says what its fields hold, and which event it took" {
	run -0 save plain pstats
	assert_contains "$output" "Sampling counts no calls, so ncalls is 0. Times are samples x 1000000 ns."
	run -0 save events pstats
	assert_contains "$output" "holds one event, and CPU_CYCLES was taken"
	# With nowhere to say it, it still stays out of the file.
	opreport --session-dir="$WORK/events" --root="$WORK/events/root" --format=pstats \
		-o "$BATS_TEST_TMPDIR/quiet" event:L1D_CACHE_REFILL 2>&-
	save events pstats event:L1D_CACHE_REFILL
	cmp "$FILE" "$BATS_TEST_TMPDIR/quiet"
	assert_equal "$(with_pstats 'print(stats.total_tt)')" 10.0
}

@test "functions of one name and file stay apart" {
	make_session "$WORK/twins" <<-SCRIPT
		event CPU_CYCLES 1000
		kernel 6.1.0
		symbol 1000 40 probe
		symbol 2000 40 probe
		at 1000 3
		at 2000 4
	SCRIPT
	mkdir "$WORK/twins/root"
	save twins pstats
	assert_equal "$(with_pstats 'print(stats.total_tt, sorted(key[2] for key in stats.stats))')" \
		"7.0 ['probe', 'probe #2']"
}

# annotated FIELD [OPTION...]: each function of $FILE, with that field of callgrind_annotate's row.
annotated() {
	callgrind_annotate --auto=no --threshold=100 "${@:2}" "$FILE" | sed 's/([ 0-9.]*%)//g' |
		awk -v field="$1" '/:[a-z_]+ \[\// { sub(/.*:/, "", $(NF - 1)); print $(NF - 1), $field + 0 }' |
		sort
}

@test "callgrind_annotate shows the same totals, recursion and cut stacks included" {
	save plain callgrind
	assert_equal "$(join -a 2 -e 0 -o 0,1.2,2.2 <(annotated 1) <(annotated 1 --inclusive=yes))" "$TOTALS"
	run -0 --separate-stderr callgrind_annotate --auto=no "$FILE"
	assert_equal "$stderr" ""
	assert_contains "$output" "1,000 (100.0%)  PROGRAM TOTALS"
	assert_contains "$output" "not calls"
	save events callgrind
	assert_contains "$(annotated 2)" "parse 10"
}

@test "pprof shows the same totals, with lines, inlined functions and times" {
	save plain pprof
	run -0 --separate-stderr "$PPROF" -top -noinlines "$FILE"
	assert_equal "$stderr" ""
	assert_contains "$output" "100% of 1000 total"
	assert_equal "$(awk '$2 ~ /%$/ && NF == 6 { print $6, $1, $4 }' <<<"$output" | sort)" "$TOTALS"
	assert_contains "$output" "[stack cut]"
	run -0 "$PPROF" -top -lines -sample_index=CPU_CYCLES "$FILE"
	assert_contains "$(tr -s ' ' <<<"$output")" "400ms 40.00% mix /src/known.c:7 (inline)"
	save events pprof
	run -0 "$PPROF" -top -sample_index=L1D_CACHE_REFILL_samples "$FILE"
	assert_contains "$output" "100% of 10 total"
}

@test "in a trace no span begins at the instant that another ends, which speedscope misreads" {
	two_depths_samples | make_session "$WORK/plain" two-depths
	save plain trace session:two-depths
	assert_equal "$(with_json '
times = lambda phase, name=None: [e["ts"] for e in profile["traceEvents"] if e["ph"] == phase and name in (None, e["name"])]
print(set(times("B")) & set(times("E")), round((sum(times("E", "parse")) - sum(times("B", "parse"))) / 1000))')" "set() 30"
}

@test "folded stacks start with the program, and mark cuts" {
	assert_equal "$(known plain opreport --format=folded | LC_ALL=C sort)" "\
known;[stack cut: depth];shade;hash 100
known;main;parse 50
known;main;parse;hash 100
known;main;render 30
known;main;render;shade 200
known;main;render;shade;clear_page 120
known;main;render;shade;shade;shade;hash 400"
}

@test "JSON has the same totals, adds CPUs up and keeps events apart" {
	save events json
	assert_equal "$(with_json '
for f in profile["functions"]: print(f["name"], f["self"][0], f["inclusive"][0])' | sort)" "$TOTALS"
	assert_equal "$(with_json '
name = lambda number: profile["functions"][number]["name"]
print([event["samples"] for event in profile["events"]], profile["trust"]["cut"])
print(*([*map(name, s["functions"]), s["cut"], s["samples"]]
        for s in profile["stacks"] if s["cut"] or s["samples"][1]))
print(*((name(a["caller"]), a["samples"]) for a in profile["arcs"] if name(a["callee"]) == "parse"))')" \
		"[1000, 10] 100
['shade', 'hash', 'depth', [100, 0]] ['main', 'parse', None, [50, 10]]
('main', [150, 10])"
}

@test "each format with room for it says which run and part it holds, and what was lost" {
	local format
	{ two_depths_samples && printf '%s\n' 'run 86400 board ./known' 'stat sample_received 200' \
		'stat sample_lost_overflow 50'; } | make_session "$WORK/plain" lossy
	export TZ=UTC
	for format in callgrind pprof; do
		save plain "$format" session:lossy process:known
		if [[ $format == pprof ]]; then run -0 "$PPROF" -raw "$FILE"; else run -0 callgrind_annotate --auto=no "$FILE"; fi
		assert_contains "$output" 'Recorded 1970-01-02 00:00:00 +0000 on board: ./known'
		assert_contains "$output" 'Selection: session:lossy process:known'
		assert_contains "$output" '50 of 200 samples (25.00%) were lost'
	done
	assert_contains "$output" 'Time: 1970-01-02'
	for format in json trace; do
		save plain "$format" session:lossy time:1.01-1.02 --no-idle
		assert_equal "$(with_json '
about = profile.get("otherData", profile)
print(*about["selection"], *about["window"].values(), about["run"]["started"], about["trust"]["lost"])')" \
			'session:lossy time:1.01-1.02 --no-idle 1010000000 1020000000 86400 50'
	done
	save plain json --diff '{' '}' '{' session:lossy '}'
	assert_equal "$(with_json 'print(*((profile[side]["selection"], profile[side]["trust"]["lost"]) for side in ("old", "new")))')" \
		"([], 0) (['session:lossy'], 50)"
}

@test "hostile names reach every reader as plain text" {
	local format
	for format in folded callgrind json html; do
		save hostile "$format"
		assert_equal "$(LC_ALL=C tr -d ' -~\n\t' <"$FILE")" ""
	done
	assert_lacks "$(<"$FILE")" "<script>alert"
	save hostile folded
	assert_equal "$(awk -F ';' '{ frames += NF } END { print NR, frames }' "$FILE")" "7 30"
	save hostile pstats
	assert_contains "$(with_pstats 'stats.print_stats()')" "$HOSTILE_SHOWN/known.c:11($HOSTILE_SHOWN)"
	save hostile callgrind
	assert_contains "$(callgrind_annotate --auto=no "$FILE")" "known.c:$HOSTILE_SHOWN ["
	save hostile pprof
	assert_contains "$("$PPROF" -top -noinlines "$FILE")" "60.00%  $HOSTILE_SHOWN"
	save hostile json
	assert_contains "$(with_json 'print(*(f["name"] for f in profile["functions"]))')" " $HOSTILE_SHOWN "
}

@test "what cannot be exported is refused, and a full disk is an error" {
	refuses "--format writes the whole profile" known plain opreport --format=json -t 5
	run -1 known plain opreport --format=pprof -o /dev/full
	assert_contains "$output" "cannot write /dev/full: No space left on device"
	run -1 script -qec "opreport --session-dir='$WORK/plain' --format=pstats" /dev/null
	assert_contains "$output" "--format=pstats is not text: give -o FILE"
}

@test "the HTML report reads a source with a BOM, CRLF and Latin-1 like a clean one" {
	cp -r "$WORK/plain" "$WORK/windows"
	LC_ALL=C sed -i '1s/^/\xef\xbb\xbf/; s/parsing/caf\xe9/; s/$/\r/' "$WORK/windows/root/src/known.c"
	save windows html
	assert_contains "$(<"$FILE")" '[1,"// SPDX-License-Identifier: GPL-2.0"]'
	assert_contains "$(<"$FILE")" '[33,"    hash(); /* café */"]'
}
