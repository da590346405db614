# SPDX-License-Identifier: GPL-2.0
# Compares today's tools with those of release $COMMIT, on what that release recorded.
# Standard output is compared; the wording of warnings is free to change.
# shellcheck disable=SC2153

BOARD=arm64-nmi
# The releases gave false frames to a sample in the return from a signal. Only the shell takes any.
NO_SHELL='image-exclude:*/busybox'
IN_CAPTURES='sixty leaf library_inner in_child early_sixty'
EVERY_KIND="$IN_CAPTURES jit_sixty __kernel_clock_gettime"

FLAT_REPORTS=('opreport' 'opreport -f --separate=kernel' 'opreport -lagw' 'opreport -dgf'
	'opreport --format=callgrind' 'opreport --format=pprof' 'opannotate -s' 'opannotate -a -t 5 /work/split')
GRAPH_REPORTS=('opreport -l --sort=inclusive' 'opreport -cgf' 'opreport --tree' 'opreport --tree=callees'
	'opreport --callers=leaf' 'opstack' 'opreport --format=folded' 'opreport --format=pstats'
	'opreport --format=callgrind' 'opreport --format=pprof')

has_history() { git -C "$TOP" cat-file -e "$COMMIT^{commit}" 2>/dev/null; }

# boot_release [OPTION...]: runs the release's script on a board that has both versions.
boot_release() {
	RELEASE=$("$TOP/tests/release/build" "$COMMIT" "$BOARD")
	export RELEASE
	build_chain "$ARM64" gcc framed -g
	build_chain "$ARM64" gcc frameless -g -fomit-frame-pointer
	build "$ARM64" "$PROGRAMS/lives" lives.c
	build "$ARM64" "$PROGRAMS/later" shares.c -Dsixty=later_sixty
	cat "$TOP"/tests/release/guest{,-"$COMMIT"}.sh | boot "$BOARD" --tools --workload split \
		--test-module early --add "$PROGRAMS:work" --add "$RELEASE/board:work/release" "$@"
}

setup() {
	has_history || skip "release $COMMIT is not in this tree's history"
	cd "$BATS_TEST_TMPDIR" && mkdir release today
	FILES=(--root="$OUT/root" --image-path="$OUT/root/work")
	STACKS_OF=("${FILES[@]}" "$NO_SHELL")
}

# released COMMAND..., current COMMAND...: with that version's programs, in its own directory.
released() { (cd release && PATH=$RELEASE/host/bin:$PATH loudly "$@"); }
current() { (cd today && loudly "$@"); }

# without_subject COMMAND FILE: later exports also say which run and part they hold.
without_subject() {
	case $1 in
	*callgrind*) grep -av '^desc: \(Profile\|Warning\): ' "$2" ;;
	*pprof*) loudly "$("$STACKS/fetch" pprof)" -raw "$2" | grep -av '^\(Time:\|Comment: Recorded\|Comment: Selection:\) ' ;;
	*) cat "$2" ;;
	esac
}

# same COMMAND [ARG...]: COMMAND is split into words.
# shellcheck disable=SC2086
same() {
	local unsplit=
	[[ ! $1 =~ format|tree|call|inclusive|-c|opstack ]] || unsplit=$UNSPLIT
	echo "$*"
	released $1 "${@:2}" >expected 2>/dev/null
	current $1 $unsplit "${@:2}" >got 2>/dev/null
	[[ -s expected ]]
	diff -u <(without_subject "$1" expected) <(without_subject "$1" got)
}

# same_reports FLAT_REPORTS|GRAPH_REPORTS ARG...
same_reports() {
	local -n commands=$1
	local command
	for command in "${commands[@]}"; do same "$command" "${@:2}"; done
}

# shows NAMES ARG...: the comparison has something to compare.
shows() {
	local name rows
	rows=$(current opreport -l --sort=inclusive "${@:2}" 2>/dev/null)
	for name in $1; do assert_contains "$rows"$'\n' " $name"$'\n'; done
}
