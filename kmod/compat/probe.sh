#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# probe.sh COMPILER FLAG...: prints a header that defines OP_HAS_NAME as 1 or 0 for each row of
# probes.def. Parsing the kernel's headers is the whole cost, so one run of the compiler tries
# every row, and a row has failed if an error mentions its line.
set -eu
here=$(dirname "$0")

LC_ALL=C "$@" -w -fdiagnostics-color=never -fsyntax-only -DRUN_PROBES "$here/probes.c" 2>&1 |
	awk '
	NR == FNR {
		if (/^PROBE\(/) {
			split($0, words, /[(,]/)
			names[++count] = words[2]
		}
		row[FNR] = names[count]
		next
	}
	{ said = said $0 "\n" }
	match($0, /probes\.def:[0-9]+/) { failed[row[substr($0, RSTART + 11, RLENGTH - 11)]] = 1 }
	END {
		if (failed["ANYTHING"] || !failed["NONSENSE"]) {
			printf "%soprofile: cannot probe this kernel tree\n", said >"/dev/stderr"
			exit 1
		}
		for (i = 1; i <= count; i++)
			print "#define OP_HAS_" names[i], failed[names[i]] ? 0 : 1
	}' "$here/probes.def" -

# The headers alone must compile. This run also lists them, for kbuild to watch.
"$@" -E -o /dev/null "$here/probes.c"
