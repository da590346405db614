#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Kernel and module samples, named on the host after the board has gone.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/programs

# record BOARD [OPTION...]: one session for each piece of work, in $WORK/BOARD.
record() {
	boot "$1" --out "$WORK/$1" --test-module early --test-module late_comer "${@:2}" <<-'SCRIPT'
		set -e
		# place_of MODULE: its address, which kptr_restrict would hide.
		place_of() {
			echo 0 >/proc/sys/kernel/kptr_restrict
			awk -v name="$1" '$1 == name { print $6 }' /proc/modules >>/out/places
			echo 2 >/proc/sys/kernel/kptr_restrict
		}
		grep ' _stext$' /proc/kallsyms >/out/stext || true
		echo 2 >/proc/sys/kernel/kptr_restrict
		opcontrol --start --event=CPU_CYCLES:50000 --session-dir=/out/session
		cat /proc/sys/kernel/kptr_restrict >/out/kptr_restrict
		insmod early.ko loops=50000000
		place_of early
		rmmod early
		usleep 100000
		insmod late_comer.ko
		place_of late_comer
		echo 50000000 >/sys/module/late_comer/parameters/loops
		opcontrol --save=modules
		echo 2000000 >/sys/module/late_comer/parameters/calls
		opcontrol --save=calls
		dd if=/dev/zero of=/dev/null bs=64k count=3000
		opcontrol --save=zero
		if [ -x lives ]; then
			./lives vdso 10000000
			opcontrol --save=clock
		fi
		if grep -q overlay /proc/filesystems; then
			mkdir /tmp/upper /tmp/work
			mount -t overlay -o lowerdir=/usr,upperdir=/tmp/upper,workdir=/tmp/work none /mnt
			for i in $(seq 3000); do : >/mnt/$i; done
			opcontrol --save=stock
		fi
		opcontrol --shutdown
	SCRIPT
}

# KASLR puts modules anywhere in the 2 GB below the kernel. On one boot in sixteen they are
# within a branch's 128 MB of it, and the loader makes no veneers.
record_with_veneers() {
	local try kernel module
	for try in 0 1 2 3 4 5; do
		rm -rf "$WORK/arm64"
		record arm64 --kmod overlay --seed $((${OPROFILE_SEED:-1} + 1000 * try))
		read -r kernel _ <"$WORK/arm64/stext"
		module=$(sed -n 2p "$WORK/arm64/places")
		((0x$kernel - module < 129 << 20)) || return 0
	done
	fail 'no boot put the modules far from the kernel'
}

setup_file() {
	build "$ARM64" "$WORK/lives" lives.c
	record arm64-bare --add "$WORK/lives"
	record arm64-nmi
	record armv7 --kmod overlay
	record_with_veneers
	BARE=$("$TOP/tests/rig/board" arm64-bare --print kernel)/build
	NMI=$("$TOP/tests/rig/board" arm64-nmi --print kernel)/build
	export BARE NMI
}

setup() { cd "$BATS_TEST_TMPDIR" && mkdir empty; }

# saved BOARD SESSION ARG...: with no file of the board's, unless an argument gives one.
saved() { report "$WORK/$1/session" -n --root=empty "session:$2" "${@:3}"; }

# modules_split BOARD ARG...: both modules run as many loops, so each has half.
modules_split() {
	assert_shares "$(saved "$1" modules -l early late_comer "${@:2}")" \
		early_sixty=30 early_thirty=15 early_ten=5 late_work=50
}

# assert_named REPORT: every sample has a name.
assert_named() {
	assert_between "$(total_samples <<<"$1")" 100 100000
	assert_equal "$(samples_of 'symbols)' <<<"$1")" 0
}

# assert_clears PERCENT POINTS REPORT_FILE
assert_clears() { assert_share "$(samples_of __arch_clear_user <"$3")" "$(total_samples <"$3")" "$1" "$2"; }

@test "with kallsyms, the session alone names init, ordinary and exit code" {
	modules_split arm64-nmi
	modules_split arm64
	modules_split armv7
}

# A kernel without kallsyms shows every address as zero.
@test "the second module really is loaded where the first was" {
	local board
	for board in arm64-nmi arm64 armv7; do
		assert_equal "$(grep '^0x0*[1-9a-f]' "$WORK/$board/places" | uniq -c | awk '{ print $1 }')" 2
	done
}

@test "the veneers through which a module calls the kernel are not its last function" {
	local files
	for files in empty "$WORK/arm64/root/work"; do
		saved arm64 calls -d late_comer -p "$files" >details
		assert_equal "$(awk '/^[0-9a-f]/ && $3 > 1 { print $NF }' details | sort | xargs)" ".plt late_calls"
		# The three instructions of int_sqrt()'s. Another veneer, run once, may get a sample.
		assert_equal "$(awk '/^[0-9a-f]/ { name = $NF } /^ / && name == ".plt" && $2 > 1' details | wc -l)" 3
	done
	assert_contains "$(saved arm64 calls -lg -i late_calls -p "$files")" late_comer.c:
}

# On the Cortex-A53, the loader moves this one's sections to avoid an erratum.
@test "a stock module's file is laid out as the kernel laid it out" {
	local board
	for board in arm64 armv7; do
		run -0 --separate-stderr saved "$board" stock -lw overlay --root="$WORK/$board/root"
		assert_equal "$stderr" ""
		assert_between "${#lines[@]}" 20 1000
		assert_equal "$output" "$(saved "$board" stock -lw overlay)"
	done
}

@test "module files name the same code, with or without kallsyms" {
	local board
	for board in arm64-bare arm64-nmi arm64 armv7; do
		modules_split "$board" --image-path="$WORK/$board/root/work"
		assert_contains "$(saved "$board" modules -lg early -p "$WORK/$board/root/work")" "early.c:"
	done
}

@test "compressed modules are found under /lib/modules" {
	local packer
	for packer in xz gzip "zstd -q --rm"; do
		rm -rf root && mkdir -p root/lib/modules/6.1/extra
		cp "$WORK/arm64-bare/root/work/early.ko" root/lib/modules/6.1/extra/
		cp "$WORK/arm64-bare/root/work/late_comer.ko" root/lib/modules/6.1/extra/late-comer.ko
		$packer root/lib/modules/6.1/extra/*
		modules_split arm64-bare --root=root
		opannotate -a --session-dir="$WORK/arm64-bare/session" session:modules --root=root early >listing
		assert_near "$(awk '/^ *[0-9]+ / { sum += $2 } END { print sum }' listing)" 100 0.5
		grep -A12 '<early_sixty>:' listing | grep -E '^ *[0-9]+ .*(sub|b\.ne|cmn|cbnz)'
	done
}

@test "a module from another build is refused, and a missing one is named" {
	run -0 --separate-stderr saved arm64-bare modules -l early -p "$WORK/arm64-nmi/root/work"
	assert_contains "$stderr" "early.ko does not match the early that was profiled"
	assert_shares "$output" 'symbols)=100'
	run -0 --separate-stderr saved arm64-bare modules -l early
	assert_contains "$stderr" "early.ko could not be found"
}

@test "kptr_restrict is left as it was, and costs no name" {
	local board
	for board in arm64-nmi armv7; do
		assert_equal "$(<"$WORK/$board/kptr_restrict")" 2
		assert_named "$(saved "$board" zero -l vmlinux)"
	done
}

@test "under KASLR, kallsyms and a vmlinux given afterwards name every address alike" {
	assert_lacks "$(<"$WORK/arm64-nmi/stext")" "$(address_of "$NMI/vmlinux" _stext)"
	assert_contains "$(<"$WORK/arm64-nmi/stext")" _stext
	saved arm64-nmi zero -l vmlinux >kallsyms
	assert_clears 45..100 7 kallsyms
	diff kallsyms <(saved arm64-nmi zero -l vmlinux --vmlinux="$NMI/vmlinux")
}

@test "with no kallsyms, a vmlinux given afterwards names the kernel" {
	run -0 --separate-stderr saved arm64-bare zero -l vmlinux
	assert_contains "$stderr" "--vmlinux=FILE"
	assert_shares "$output" 'symbols)=100'
	saved arm64-bare zero -l vmlinux --vmlinux="$BARE/vmlinux" >named
	assert_clears 85..100 5 named
	assert_named "$(<named)"
	diff named <(saved arm64-bare zero -l vmlinux --image-path="$BARE")
	opannotate -a -t 50 --session-dir="$WORK/arm64-bare/session" session:zero --vmlinux="$BARE/vmlinux" >listing
	grep -E '^ *[0-9]+ .*:.sttr.xzr' listing
}

@test "the wrong vmlinux is refused, and so is the boot image" {
	refuses "does not match the kernel that was profiled" saved arm64-bare zero -l --vmlinux="$NMI/vmlinux"
	refuses "is an arm64 Image" saved arm64-bare zero -l --vmlinux="$BARE/arch/arm64/boot/Image"
	refuses "is a zImage" saved armv7 zero -l --vmlinux="$("$TOP/tests/rig/board" armv7 --print kernel)/image"
}

@test "the kernel's build supplies the vDSO's debug file" {
	run -0 --separate-stderr saved arm64-bare clock -l 'lib-image:[vdso]' -p "$BARE" --verbose
	assert_contains "$stderr" "vdso/vdso.so.dbg: found"
	assert_shares "$output" __kernel_clock_gettime=100
}

@test "an archive carries the vmlinux and the modules" {
	local files=(--vmlinux="$BARE/vmlinux" --root="$WORK/arm64-bare/root" -p "$WORK/arm64-bare/root/work")
	oparchive -o archive --session-dir="$WORK/arm64-bare/session" session:modules "${files[@]}"
	diff <(saved arm64-bare modules -dg "${files[@]}") <(loudly opreport -ndg archive:archive)
	assert_contains "$(opreport -l archive:archive)" early_sixty
}
