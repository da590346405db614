#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# scripts/settings.table agrees with the driver, the daemon and the manual.

load ../lib/common

# rows COLUMN...: those cells, numbered from 1, of the rows that have them all.
rows() {
	awk -F ' *[|] *' -v wanted="$*" 'BEGIN { count = split(wanted, columns, " ") }
		/^[A-Z]/ && $1 != "KEY" {
			for (i = 1; i <= count; i++) {
				if ($columns[i] == "-")
					next
				row = (i > 1 ? row " " : "") $columns[i]
			}
			print row
		}' "$TOP/scripts/settings.table"
}

@test "the driver takes each range to its ends and no further, and has the same defaults" {
	rows 5 3 4 | grep ' number ' >"$BATS_TEST_TMPDIR/rows"
	boot arm64-bare --add "$BATS_TEST_TMPDIR/rows" <<-'GUEST'
		load_profiler
		while read -r file default _ low high _; do
			[ "$default" = 0 ] || [ "$default" = "$(cat /dev/oprofile/$file)" ] || echo "$file: default"
			for n in $low $high; do echo $n >/dev/oprofile/$file || echo "$file: refused $n"; done
			for n in $((low - 1)) $((high + 1)); do
				! echo $n 2>/dev/null >/dev/oprofile/$file || echo "$file: took $n"
			done
			echo $file >>/out/tried
		done <rows >/out/differences 2>&1
	GUEST
	assert_equal "$(<"$OUT/differences")" ''
	assert_between "$(wc -l <"$OUT/tried")" 7 100
}

@test "the manual names every key and option" {
	local key option pages
	# Some values are optional.
	pages=$(sed 's/\\//g; s/ *\[=/=/' "$TOP/Documentation/man/opcontrol.1")
	for key in $(rows 1); do
		assert_contains "$(<"$TOP/Documentation/recording.md")" "\`$key\`"
	done
	for option in $(rows 2); do
		assert_contains "$pages" "$option="
		assert_contains "$(sed 's/\\//g' "$TOP/Documentation/man/operf.1")" "$option"
		assert_contains "$(opcontrol --help 2>&1 | tr -d [)" "$option="
	done
	assert_between "$(rows 2 | wc -l)" 15 100
}

@test "the build refuses a row that lacks a cell, and a column that does not exist" {
	cd "$BATS_TEST_TMPDIR"
	printf 'KEY | FILE\nA | a\nB | -\n' >table
	printf 'x ROW_KEY\ny ROW_KEY # if ROW_FILE\n' >script
	run -0 awk -f "$TOP/scripts/assemble.awk" table script
	assert_equal "$output" $'x A\nx B\ny A'
	run -1 awk -f "$TOP/scripts/assemble.awk" table - <<<'ROW_COLOUR'
	assert_contains "$output" 'no such column'
	echo C >>table
	run -1 awk -f "$TOP/scripts/assemble.awk" table script
	assert_contains "$output" 'line 4: expected 2 cells'
}
