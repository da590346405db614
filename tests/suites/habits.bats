#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Naming functions, hot lines, short annotations and warnings, on sessions whose counts are exact.

load ../lib/common
load ../lib/programs
load ../lib/known

setup_file() {
	make_known_sessions
	"$ARM64-g++" -g -o "$WORK/spellings" "$SOURCES/spellings.cc"
	"$ARM64-objcopy" --redefine-sym _ZN4shop3BoxIiEmLEi=_ZN4shop3BoxIiEmLEi.isra.0 "$WORK/spellings"
	{
		printf 'depth 4\nevent CYCLES 1000\nfile %s\nprogram\n' "$WORK/spellings"
		nm "$WORK/spellings" | awk '$2 ~ /[tTW]/ && $3 ~ /^_Z/ { print "at", $1, 1 }'
	} | make_session "$WORK/names"
	# Image N of eight is missing, and has N * 10 samples.
	{
		echo 'event CYCLES 1000'
		for n in 3 1 8 5 2 7 4 6; do
			printf 'file %s /lib/lib%s.so\nprogram\nat %s %s0\n' "$WORK/known" "$n" \
				"$(address_of "$WORK/known" main)" "$n"
		done
		frames 'sink = 1' 640
	} | make_session "$WORK/gaps"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

names() { symbols "$WORK/names" -D short | cut -c19- | LC_ALL=C sort | paste -sd'|'; }
gaps() { warnings "$WORK/gaps" --root="$WORK/plain/root" "$@" | grep '^warning' | cut -d' ' -f2 | xargs; }

@test "the short style has no parameters or template arguments, however long the name" {
	assert_equal "$(names)" "(anonymous namespace)::hidden|\
(anonymous namespace)::hidden::{lambda#1}::operator()|shop::Box::operator*|shop::Box::operator*=.isra.0|\
shop::Box::operator<|shop::Box::put|shop::Box::put|shop::start"
	assert_contains "$(symbols "$WORK/names")" "shop::Box<void (shop::stage_of_the_pipeline<0>, "
}

@test "a name means the same functions to -i, -e, --callers and opannotate" {
	local count name
	while read -r count name; do
		echo "$name"
		assert_equal "$(symbols "$WORK/names" -i "$name" | wc -l)" "$count"
		assert_equal "$(symbols "$WORK/names" -e "$name" | wc -l)" $((8 - count))
		assert_equal "$(report "$WORK/names" -n --callers="$name" 2>/dev/null | grep -c '^[0-9]')" "$count"
		assert_equal "$(loudly opannotate --session-dir="$WORK/names" -s -i "$name" 2>/dev/null |
			grep -o ' total: ' | wc -l)" "$count"
	done <<-'NAMES'
		2 shop::Box::put
		1 shop::Box<int>::put
		1 shop::Box<int>::put(char*, int)
		1 _ZN4shop3BoxIiE3putEPci
		1 shop::start
		1 shop::Box::operator*
		1 shop::Box::operator*=
		3 shop::*::operator*
		2 *hidden*
	NAMES
}

@test "the hottest lines need no sources" {
	install -D "$WORK/known" root/bin/known
	run -0 --separate-stderr report "$WORK/plain" --root=root --lines -n
	assert_equal "$(awk '{ print $1, $3, $NF }' <<<"$output")" "\
400 known.c:$(line_of 'sink *= 31') hash
200 known.c:$(line_of 'sink ^= 5') hash
200 known.c:$(line_of 'sink += depth') shade
120 (no clear_page
50 known.c:$(line_of 'sink = 1') parse
30 known.c:$(line_of 'sink = 2') render"
	assert_equal "$(report "$WORK/plain" --root=root --lines -n -t 10 -e hash | cut -d' ' -f1 | xargs)" "200 120"
}

# accounted WHAT <ANNOTATION: the lines that it shows, and those that it says it leaves out.
accounted() {
	awk -v what="$1" '$0 ~ ":/\\* \\.\\.\\. [0-9]+ " what { total += $3; next }
		/^[ 0-9.]+:/ { total++ } END { print total }'
}

@test "an annotation can keep to what is near its samples, and loses none of them" {
	local mode what whole near
	for mode in -s:line -a:instruction; do
		what=${mode#*:} mode=${mode%:*}
		whole=$(known plain opannotate "$mode") near=$(known plain opannotate "$mode" --context=1)
		assert_equal "$(grep '^ *[0-9]' <<<"$near")" "$(grep '^ *[0-9]' <<<"$whole")"
		assert_equal "$(accounted "$what" <<<"$near")" "$(accounted "$what" <<<"$whole")"
	done
	assert_equal "$(known plain opannotate -a -C 1 -i parse | grep -c ': *[0-9a-f]*:')" 3
	# The sampled line, and the one with the function's total.
	assert_equal "$(known plain opannotate -s -C 0 -i render | grep '^[ 0-9.]*:' | grep -vc '\.\.\. ')" 2
}

@test "an annotation is also found by its path within the source directory" {
	for _ in 1 2; do
		known plain opannotate --source "$WORK/plain/root/src/" --output-dir=annotated
	done
	assert_contains "$(<annotated/known.c)" "400 40.0000 :"
	cmp annotated/known.c annotated/src/known.c
	rm annotated/known.c && echo mine >annotated/known.c
	run -0 known plain opannotate --source "$WORK/plain/root/src/" --output-dir=annotated
	assert_equal "$(<annotated/known.c)" mine
}

@test "warnings are few, largest first, and only of what was selected" {
	assert_equal "$(gaps)" "/lib/lib8.so /lib/lib7.so /lib/lib6.so /lib/lib5.so 4"
	assert_contains "$(warnings "$WORK/gaps" --root="$WORK/plain/root")" \
		"4 smaller warnings are left out: --verbose shows them"
	assert_equal "$(gaps --verbose)" "$(echo /lib/lib{8..1}.so)"
	assert_equal "$(gaps lib2.so)" /lib/lib2.so
	assert_equal "$(gaps -t 6.5)" "/lib/lib8.so /lib/lib7.so"
	assert_equal "$(gaps -i parse)" ""
	# A missing file may be why a name matches nothing.
	assert_contains "$(gaps -i elsewhere)" /lib/lib8.so
}

@test "a timer's three notes leave room for the warnings of losses" {
	{
		known_samples
		printf 'note %s\n' 'no PMU' 'no perf' 'a timer'
		printf 'stat %s\n' 'sample_received 1000' 'sample_lost_overflow 400' 'period_missed 200' \
			'sample_throttled 100'
	} | make_session "$WORK/plain" crowded
	run -0 --separate-stderr known plain opreport session:crowded
	assert_contains "$stderr" 'a timer'
	assert_contains "$stderr" '200 periods passed with no sample'
	assert_lacks "$stderr" 'left out'
}

@test "a report says when, where and what was recorded, on standard error" {
	{ printf 'run 1790000000 board ./app \e[31m--fast\n' && known_samples; } |
		make_session "$WORK/plain" dated
	TZ=UTC run -0 --separate-stderr known plain opreport session:dated
	assert_equal "${stderr_lines[0]}" 'Recorded 2026-09-21 14:13:20 +0000 on board: ./app \x1b[31m--fast'
	assert_equal "$output" "$(known plain opreport)"
	assert_contains "$(known plain opreport --format=json session:dated)" '"host":"board"'
}
