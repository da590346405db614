#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The helpers that other suites rely on to fail.

load ../lib/common

setup() { cd "$BATS_TEST_TMPDIR" && unset OPROFILE_CHECKS; }

# write_suite BODY...: inner.bats, with a test for each.
write_suite() {
	local body number=0
	echo "load '$TOP/tests/lib/common'" >inner.bats
	for body; do printf '%s "%d" {\n%s\n}\n' @test $((++number)) "$body"; done >>inner.bats
}

@test "a failing report fails its test, however its status is dropped" {
	write_suite 'assert_equal "$(report none 2>/dev/null | grep -c x)" 0' 'report none | cat' \
		'cat <(symbols none)' 'report none >/dev/null 2>&1 || true' 'run -1 report none'
	run -1 bats --tap inner.bats
	assert_equal "$(grep -E '^(not )?ok' <<<"$output" | xargs)" \
		'not ok 1 1 not ok 2 2 not ok 3 3 not ok 4 4 ok 5 5'
	assert_equal "$(grep -c '^# status 1 from: .*opreport' <<<"$output")" 4
}

# allows LOW HIGH ASSERTION ARG...: exactly the counts from LOW to HIGH pass.
allows() {
	"$3" "$1" "${@:4}"
	"$3" "$2" "${@:4}"
	run -1 "$3" $(($1 - 1)) "${@:4}"
	run -1 "$3" $(($2 + 1)) "${@:4}"
}

# The figures are from sums of exact fractions, with tails of 2.5e-7.
@test "bounds are the binomial's and the Poisson distribution's" {
	allows 521 677 assert_share 1000 60 10
	allows 991 1000 assert_share 1000 99.9..100 2
	allows 54 154 assert_samples 100
}

# 5.03 * sqrt(1200 / 12 + 1 / 4) is 50.4.
@test "a long stretch has narrower bounds, and many short ones have none wider" {
	allows 1150 1250 assert_samples 1200 1
	allows 54 154 assert_samples 100 100000
}

@test "too few samples, or none, prove nothing" {
	run -1 assert_share 60 100 60 2
	assert_contains "$output" 'too few samples'
	run -1 assert_share 0 0 0..1 100
	run -1 assert_samples '' 0..5
	run -1 assert_samples 5 5
}

@test "a failed suite's log and files are kept, and a passing one's are not" {
	write_suite 'mkdir "$OUT" && echo evidence >"$OUT/console.log" && false'
	OPROFILE_BUILD=$PWD/failing run -1 "$TOP/tests/run-suites" inner.bats
	assert_contains "$output" "are in $PWD/failing/failed/"
	assert_contains "$(cat failing/failed/*/inner.bats/log)" 'not ok 1'
	assert_equal "$(find failing -name console.log -exec cat {} +)" evidence
	write_suite 'assert_samples 100 100'
	OPROFILE_BUILD=$PWD/passing run -0 "$TOP/tests/run-suites" inner.bats
	assert_contains "$output" ' 1 statistical checks'
	[[ ! -e passing ]]
}

@test "an interrupted run goes on where it stopped, with the same seed only, and an ended one starts afresh" {
	export OPROFILE_BUILD=$PWD/build OPROFILE_RESUME=$PWD/passed JOBS=1
	write_suite 'echo ran >>first.runs; assert_samples 100 100' && mv inner.bats first.bats
	write_suite '[[ ! -e interrupt ]] || kill -s KILL "$(<runner)"'
	run_both() { bash -c 'echo $$ >runner; exec "$0" first.bats inner.bats' "$TOP/tests/run-suites"; }
	touch interrupt
	run -137 run_both
	rm interrupt
	OPROFILE_SEED=9${OPROFILE_SEED:-} run -0 run_both
	assert_equal "$(wc -l <first.runs)" 2
	run -0 run_both
	assert_contains "$output" 'first.bats (passed before the interruption)'
	assert_contains "$output" $' 1 statistical checks.\n2 passed, 0 failed'
	assert_equal "$(wc -l <first.runs)" 2
	run -0 run_both
	assert_equal "$(wc -l <first.runs)" 3
}

@test "need-packages refuses a list that does not exist" {
	run -2 "$TOP/tests/rig/need-packages" boards typo
	assert_contains "$output" 'no list tests/packages/typo.txt'
}

@test "a seed gives the same samples on every boot, and another gives others" {
	local each
	for each in 7:first 7:again 8:other; do
		boot arm64-bare --seed "${each%:*}" --out "${each#*:}" --workload split <<<"record run '' ./split 20"
	done
	cmp {first,again}/run/samples/current/profile
	run -1 cmp {first,other}/run/samples/current/profile
}
