#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Two builds of a program share a path, in every way that they can. Their code lies at
# the same addresses, so trusting the path would give believable wrong names.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/programs

setup_file() {
	local renamed=(-Dsixty=new_sixty -Dthirty=new_thirty -Dten=new_ten)
	mkdir -p "$WORK"/builds/{old,new} && cd "$WORK/builds" || return
	build "$ARM64" old/app shares.c -static "$SOURCES/hold.c"
	build "$ARM64" new/app shares.c -static "$SOURCES/hold.c" "${renamed[@]}"
	# One instruction differs, and neither has a build ID.
	build "$ARM64" old/plain shares.c -static -Wl,--build-id=none
	sed 's/return 0/return argc > 9/' "$SOURCES/shares.c" >"$WORK/changed.c"
	SOURCES=$WORK build "$ARM64" new/plain changed.c -I"$TOP/tests/symbols" -static \
		-Wl,--build-id=none "${renamed[@]}"
	boot arm64 --kmod overlay --add "$PWD:/work" <"$SOURCES/identity.sh"
}

setup() { cd "$BATS_TEST_TMPDIR" && mkdir empty; }

# programs_in SAVED_SESSION ARG...
programs_in() { report session -ln --root=empty --merge=all "session:$1" '*/app' '*/plain' "${@:2}"; }

# The old build runs three times as long as the new one.
tells_apart() {
	assert_shares "$(programs_in "$1" -p "$WORK/builds")" \
		sixty=45 thirty=22.5 ten=7.5 new_sixty=15 new_thirty=7.5 new_ten=2.5
	run -0 --separate-stderr programs_in "$1" -p "$WORK/builds/new"
	assert_shares "$output" 'symbols)=75' new_sixty=15 new_thirty=7.5 new_ten=2.5
	assert_contains "$stderr" "warning: $WORK/builds/new/${2:-app} does not match"
}

@test "a program upgraded while it runs" { tells_apart upgraded; }
@test "a program overwritten in place between runs" { tells_apart overwritten; }
@test "the same with no build ID, from copies with another time" { tells_apart no-build-id plain; }
@test "a program older than the profile, and deleted before it began" { tells_apart deleted; }
@test "a chroot" { tells_apart chroot; }
@test "a container with its own mounts and pids" { tells_apart container; }
@test "overlayfs, before and after a copy-up" { tells_apart overlay; }

@test "two programs that take turns on a few pids" {
	assert_between "$(sort -u "$OUT/pids" | wc -l)" 1 20
	STRETCHES=30 tells_apart reused-pids
}

@test "a deleted program is reported as such" {
	run -0 --separate-stderr programs_in deleted
	assert_contains "$stderr" "/tmp/app could not be found. It was deleted or replaced while it ran."
}
