# SPDX-License-Identifier: GPL-2.0
# The cache of downloads and kernel builds, shared by every checkout.

RIG=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CACHE=${OPROFILE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/oprofile}

say() { printf 'rig: %s\n' "$*" >&2; }

die() {
	say "$*"
	exit 2
}

# digest: a short name for standard input.
digest() { sha256sum | cut -c1-12; }

# logged LOG COMMAND...: run quietly, and show the end of LOG on failure.
logged() {
	local log=$1
	shift
	"$@" >"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "failed: $* (see $log)"
}

# cached NAME FUNCTION [ARG...]: print the path of cache entry NAME, first
# filling it with "FUNCTION DIR ARG..." if no earlier run completed it.
cached() {
	local dir=$CACHE/$1 fill=$2
	shift 2
	if [[ ! -e $dir.done ]]; then
		mkdir -p "${dir%/*}"
		(
			flock 9
			[[ -e $dir.done ]] && exit
			rm -rf "$dir"
			mkdir "$dir"
			"$fill" "$dir" "$@" >&2
			touch "$dir.done"
		) 9>"$dir.lock"
	fi
	printf '%s\n' "$dir"
}

# Callers rely on a failure anywhere in a fill function ending the run.
set -euo pipefail
shopt -s inherit_errexit
