#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opreport --diff and --fail-above, on sessions whose counts are exact.
# shellcheck disable=SC1083

load ../lib/common
load ../lib/programs
load ../lib/known

# costs NAME PROGRAM EVENT SIXTY THIRTY TEN: a session of those samples.
costs() {
	make_session "$WORK/all" "$1" <<-SCRIPT
		event $3
		file $WORK/$2
		program
		at $(address_of "$WORK/$2" sixty) $4
		at $(address_of "$WORK/$2" "${THIRTY:-thirty}") $5
		at $(address_of "$WORK/$2" ten) $6
	SCRIPT
}

setup_file() {
	cd "$WORK" || return
	mkdir v1 v2
	build "$ARM64" v1/app shares.c
	build "$ARM64" v2/app shares.c -O0
	"$ARM64-objcopy" --redefine-sym thirty=thirty.isra.0 v2/app
	costs previous v1/app 'CYCLES 1000 0 1000000' 552 61 0
	costs current v1/app 'CYCLES 1000 0 1000000' 1081 63 0
	make_known_sessions
	{ known_samples && frames 'parse();' parsing 'sink ^= 5' 300; } | make_session plain slower
}

diff_of() { loudly opreport --session-dir="$WORK/all" --diff "$@"; }
rows() { diff_of -n "$@" | awk '{ print $1, $2, $3, $6, $NF }'; }
stacks() { known plain opreport --diff "$@" { } { session:slower } 2>/dev/null; }

# The noise of the total is 3 * 1000 * sqrt((613 + 1144) / 12).
@test "a function that doubled comes first, and one that did not change is marked so" {
	run -0 --separate-stderr diff_of { session:previous } { }
	assert_equal "$output" "\
CYCLES in all: old 613000, new 1144000, change +531000 (+86.6%), noise 36301: grew
old      new      change   %        noise    verdict   symbol name
552000   1081000  +529000  +95.8%   47603    grew      sixty
61000    63000    +2000    +3.3%    32201    unchanged thirty"
	assert_equal "$(diff_of)" "$output"
	assert_equal "$(rows { } { session:previous } | head -1)" "1081000 552000 -529000 shrank sixty"
	assert_equal "$(rows -t 1)" "552000 1081000 +529000 grew sixty"
	assert_equal "$(rows -i 'th*')" "61000 63000 +2000 unchanged thirty"
}

@test "functions pair across builds, directories, program names and counts" {
	THIRTY=thirty.isra.0 costs rebuilt v2/app 'CYCLES 250' 2208 244 400
	cp "$WORK/v2/app" "$WORK/app-new"
	THIRTY=thirty.isra.0 costs renamed app-new 'CYCLES 250' 2208 244 400
	for name in rebuilt renamed; do
		assert_equal "$(rows { session:previous } { session:$name })" "\
0 100000 +100000 grew ten
552000 552000 0 unchanged sixty
61000 61000 0 unchanged thirty"
	done
}

@test "cycles and the timer are compared in time, and other events not at all" {
	costs timer v1/app 'TIMER 0 0 2000000' 276 100 0
	run -0 diff_of { session:previous } { session:timer }
	assert_contains "$output" "Milliseconds in all: old 613.00, new 752.00, change +139.00"
	costs misses v1/app 'MISSES 1000' 552 61 0
	refuses "counts CYCLES and the new one MISSES" \
		opreport --session-dir="$WORK/all" -n --diff { session:previous } { session:misses }
	costs edges v1/app 'MISSES 1000 0 0 0x40000' 552 61 0
	refuses "cannot be compared" \
		opreport --session-dir="$WORK/all" -n --diff { session:misses } { session:edges }
}

@test "an image whose old build is gone is compared as a whole, and fails no gate for it" {
	cp "$WORK/v1/app" "$WORK/app"
	costs lost app 'CYCLES 1000' 552 61 0
	cp "$WORK/v2/app" "$WORK/app"
	THIRTY=thirty.isra.0 costs found app 'CYCLES 1000' 550 60 0
	run -0 --separate-stderr diff_of -n --fail-above=5 { session:lost } { session:found }
	assert_equal "$(xargs <<<"$output")" "613000 610000 -3000 -0.5% 30286 unchanged app (whole image)"
	assert_contains "$stderr" "app is compared as a whole"
}

@test "the gate fails for the total or for one function, and only above noise and the limit" {
	run -3 diff_of --fail-above=5
	assert_contains "$output" "the total grew by 86.6% of the old total"
	assert_contains "$output" "sixty in app grew by 86.3% of the old total"
	run -3 diff_of --fail-above=5 --diff=image
	run -0 diff_of --fail-above=87
	run -0 diff_of --fail-above=0 { } { session:previous }

	costs moved v1/app 'CYCLES 1000' 400 213 0
	run -3 diff_of --fail-above=5 { session:previous } { session:moved }
	assert_lacks "$output" "the total grew"
	run -0 diff_of --fail-above=5 -e thirty { session:previous } { session:moved }

	costs noisy v1/app 'CYCLES 1000' 572 61 0
	run -0 diff_of --fail-above=1 { session:previous } { session:noisy }
	assert_contains "$output" "noise could hide a growth of 5.5%"
}

@test "noise is larger where samples were throttled, or are few of the counter's" {
	local extra expected
	while read -r expected extra; do
		costs other v1/app "$(printf 'CYCLES 1000\n%b' "$extra")" 1200 0 0
		assert_contains "$(diff_of { session:other } { session:other } 2>&1)" "noise $expected:"
	done <<-'CASES'
		42426 stat sample_received 1200
		84853 stat sample_received 1200\nstat sample_throttled 900
		108167 stat sample_received 2400
	CASES
}

# In one second, that is 3 * sqrt(2 * 1200000 * (1000 / 12 + 1200000 * 13 / 12 * (3 - 1) * 0.01)).
@test "noise is larger for an event that took turns" {
	make_session "$WORK/all" turns <<-SCRIPT
		event CYCLES 1000 0 1000000
		file $WORK/v1/app
		program
		at $(address_of "$WORK/v1/app" ten) 1000
		event MISSES 1000
		turns 3 10000000
		at $(address_of "$WORK/v1/app" ten) 1200
	SCRIPT
	assert_contains "$(diff_of event:MISSES { session:turns } { session:turns } 2>&1)" 'noise 750600:'
}

# A sample of weight 16 has four times the noise of 16 of weight 1: 3 * 1000 * sqrt(2 * 160 * 16 * 0.878).
@test "noise is larger for the code that ran while the budget had thinned the samples" {
	make_session "$WORK/all" thinned <<-SCRIPT
		event CYCLES 1000
		file $WORK/v1/app
		program
		at $(address_of "$WORK/v1/app" ten) 880
		at $(address_of "$WORK/v1/app" thirty) 160
		thinning 4
		at $(address_of "$WORK/v1/app" sixty) 160
	SCRIPT
	run -0 --separate-stderr diff_of -n { session:thinned } { session:thinned }
	assert_near "$(awk '$NF == "sixty" { print $5 }' <<<"$output")" 201117 1
	assert_near "$(awk '$NF == "thirty" { print $5 }' <<<"$output")" 50279 1
}

@test "two files of one name are never one row, and pair up though their tree has moved" {
	# scripts NAME TREE PATH=COUNT...: each has a function encode().
	scripts() {
		local each
		{
			printf '%s\n' 'event CYCLES 1000' "file $WORK/v1/app" program
			for each in "${@:3}"; do
				printf '%s\n' "script $2/${each%=*}" 'symbol 0 100 encode' "at 1 ${each#*=}"
			done
		} | make_session "$WORK/all" "$1"
	}
	by_file() { diff_of -n "$@" | awk '{ print $7, $1 / 1000, $2 / 1000 }' | sort | xargs; }
	scripts before /srv app.py=10 utils.py=50 web/utils.py=100 store/utils.py=300
	for tree in /srv /opt/v2; do
		scripts after "$tree" app.py=10 utils.py=50 web/utils.py=300 store/utils.py=100
		assert_equal "$(by_file { session:before } { session:after })" \
			"$(printf '%s\n' 'app.py 10 10' "${tree##*/}/utils.py 50 50" 'store/utils.py 300 100' 'web/utils.py 100 300' |
				sort | xargs)"
		run -3 diff_of --fail-above=5 { session:before } { session:after }
		assert_contains "$output" "encode in web/utils.py grew"
		assert_equal "$(loudly opreport --session-dir="$WORK/all" -ln { session:before } { session:after } |
			awk '{ print $3 }' | sort | xargs)" "+200.0000 -66.6667 0 0"
	done
	scripts web /srv app.py=10 web/utils.py=100
	scripts store /srv app.py=10 store/utils.py=100
	assert_equal "$(by_file { session:web } { session:store })" "app.py 10 10 store/utils.py 0 100 web/utils.py 100 0"
}

@test "static functions of one name are told apart by their sources" {
	local first second
	cd "$BATS_TEST_TMPDIR" && mkdir disk net
	for part in disk net; do
		echo "static int helper(int n) { return n * n; } int $part(int n) { return helper(n); }" >"$part/io.c"
	done
	"$ARM64-gcc" -g -shared -o twins disk/io.c net/io.c
	read -r first second < <(nm -n twins | awk '$3 == "helper" { print $1 }' | xargs)
	printf '%s\n' 'event CYCLES 1000' "file $PWD/twins" program "at $first 100" "at $second 300" | make_session . previous
	printf '%s\n' 'event CYCLES 1000' "file $PWD/twins" program "at $first 300" "at $second 100" | make_session .
	run -3 opreport --session-dir=. --diff --fail-above=5
	assert_contains "$output" "helper (disk/io.c) in twins grew"
}

# The generator's seed is fixed, so every run of this test judges the same sessions.
@test "of 200 comparisons of equal work at most 2 fail the gate, and a function that doubles always does" {
	run -0 "$TOP/tests/symbols/judge-gate" "$WORK/make-session" "$BATS_TEST_TMPDIR"
	echo "$output"
	read -r _ false_alarms _ false_rows _ caught <<<"$output"
	assert_between "$false_alarms" 0 2
	# Of 400, one in 400 is promised. Their mean over 200 comparisons has a deviation of 0.07.
	assert_between "$false_rows" 0 1.4
	assert_equal "$caught" 60/60
}

@test "by image, by process, inclusive and as trees" {
	short() { stacks -n "$@" | cut -c1-1000 | awk '{ print $3, $NF }' | xargs; }
	assert_equal "$(short --diff=image)" "+300000000 known 0 vmlinux"
	assert_equal "$(short --diff=process)" "+300000000 known"
	assert_equal "$(short --sort=inclusive -t 1)" "+300000000 hash +300000000 parse +300000000 main"
	assert_equal "$(stacks -n --diff=tree -t 1 | sed 's/.*grew      //')" $'main\n  parse\n    hash'
	assert_equal "$(stacks -n --tree=callees -t 1 | sed 's/.*grew      //')" $'hash\n  parse\n    main'
	assert_equal "$(stacks -n --tree=callees -i main | awk '{ print $1 / 1e6, $2 / 1e6, $NF }' | grep main)" "900 1200 main"
}

@test "JSON and folded output hold both costs" {
	run -0 stacks --format=folded
	assert_contains "$output" "known;main;parse;hash 100000000 400000000"
	assert_contains "$output" "known;[stack cut];shade;hash 100000000 100000000"
	assert_equal "$(awk '{ old += $(NF - 1); new += $NF } END { print old / 1e6, new / 1e6 }' <<<"$output")" "1000 1300"
	run -0 python3 -c '
import json, sys
diff = json.load(sys.stdin)
rows = diff["rows"]
print(diff["unit"], diff["total"]["change"], rows[2]["function"], rows[rows[2]["parent"]]["function"],
      rows[2]["new_samples"], rows[2]["verdict"])' < <(stacks --tree --format=json)
	assert_equal "$output" "CPU_CYCLES 300000000 hash parse 400 grew"
	known hostile opreport --diff --format=json { } { } | python3 -m json.tool >/dev/null
}

@test "what --diff cannot do is refused" {
	refuses "--fail-above needs --diff" opreport -l --fail-above=5
	refuses "takes a percentage" opreport --diff --fail-above=-1
	refuses "json or --format=folded" opreport --diff --format=pprof
	refuses "one view at a time" opreport --diff=image --tree
	refuses "needs two profiles" opreport --diff session:old
}
