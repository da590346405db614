#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The table of settings agrees with the driver and the manual, and the scripts get their words intact.

load ../lib/common

# rows FORMAT COLUMNS: a line for each row, as printf gives those columns.
rows() {
	gcc -I"$TOP" -I"$TOP/userland/lib" -o "$BATS_TEST_TMPDIR/print" -x c - <<-C
		#include "session/session.h"
		#define SETTING(field, type, low, high, initial, programs, syntax, key, file, ...) printf("$1\\n", $2);
		int main(void) {
		#include "userland/oprofiled/settings.def"
		}
	C
	"$BATS_TEST_TMPDIR/print"
}

@test "the driver takes each range to its ends and no further, and has the same defaults" {
	# The highest pid is the kernel's to choose.
	rows '%s %s %s %d %d' 'file, initial, #type, low, high' | grep -E '^[^ ]+ [0-9]+ (NUMBER|SIZE) ' |
		grep -v ^pid_filter >"$BATS_TEST_TMPDIR/rows"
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

# options PROGRAMS: the long options of the rows that those take.
options() { rows '%s %s' '#programs, syntax' | grep -E "$1" | tr -d [ | grep -oE -- '--[a-z-]+=?'; }

@test "the manual names every key and option" {
	local key option pages
	# Some values are optional.
	pages=$(sed 's/\\//g; s/ *\[=/=/' "$TOP/Documentation/man/opcontrol.1")
	for key in $(rows %s key | tr '|' ' ' | sed 's/_$/_0/'); do
		assert_contains "$(<"$TOP/Documentation/recording.md")" "\`$key\`"
	done
	for option in $(options 'OPCONTROL|EVERYWHERE'); do
		assert_contains "$pages" "$option"
		assert_contains "$(opcontrol --help 2>&1 | tr -d [)" "$option"
	done
	for option in $(options 'OPERF|EVERYWHERE'); do
		assert_contains "$(sed 's/\\//g' "$TOP/Documentation/man/operf.1")" "${option%=}"
		assert_contains "$(operf --help | tr -d [)" "$option"
	done
	assert_between "$(options EVERYWHERE | wc -l)" 15 100
}

@test "a word reaches the script as it was typed, and nothing in it is run" {
	local word words=(plain '' 'a b' "it's" "'\$(exit 1)'" '"\`exit 1`' $'two\nlines\n' '*' '~' -g)
	eval "set -- $(oprofiled --helper getopt operf '  -a, --append' -aF9 --wall --source timer "${words[@]}")"
	assert_equal "${*:2:5}" '--append --frequency=9 --wall --source=timer --'
	shift 6
	for word in "${words[@]}"; do
		assert_equal "$1" "$word"
		shift
	done
}
