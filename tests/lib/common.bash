# SPDX-License-Identifier: GPL-2.0
# Loaded by every suite. A suite usually boots once, in setup_file, and its
# tests then examine what the guest left in $OUT.

bats_require_minimum_version 1.5.0

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=${OPROFILE_BUILD:-$TOP/build}/host/bin:$PATH
OUT=$BATS_FILE_TMPDIR/out

load "$TOP/tests/lib/assert"
load "$TOP/tests/lib/statistics"
load "$TOP/tests/lib/reports"

# boot BOARD [OPTION...] <SCRIPT: results go to $OUT, or to the --out given.
boot() { "$TOP/tests/rig/board" "$1" --out "$OUT" "${@:2}" -; }

# load_step NAME: a guest's "step NAME ..." as if bats had run it.
load_step() {
	status=$(<"$OUT/$1.status") output=$(<"$OUT/$1.out") stderr=$(<"$OUT/$1.err")
	printf 'step %s: status %s\n%s\n%s\n' "$1" "$status" "$output" "$stderr"
}

# rig_call FUNCTION ARG...: one of the rig's functions for Debian packages and kernels.
rig_call() {
	# shellcheck disable=SC2016
	bash -c '. "$0/cache.bash"; . "$0/debian.bash"; . "$0/kernels.bash"; "$@"' "$TOP/tests/rig" "$@"
}
