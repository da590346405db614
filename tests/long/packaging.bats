#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Each way of shipping gives a profiler that works on a board, away from the checkout.

load ../lib/common

setup_file() {
	unset MAKEFLAGS MAKELEVEL O
	make -s -C "$TOP" O="$BATS_FILE_TMPDIR/dist" dist
}

setup() {
	OUT=$BATS_TEST_TMPDIR/out STAGE=$BATS_TEST_TMPDIR/stage
	cd "$BATS_TEST_TMPDIR" || return
	tar -xf "$BATS_FILE_TMPDIR"/dist/oprofile-*.tar.gz
	mv oprofile-* source
}

kernel_of() { echo "$("$TOP/tests/rig/board" "$1" --print kernel)/build"; }
release_of() { sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$(kernel_of "$1")/include/generated/utsrelease.h"; }

# works_on BOARD [OPTION...]: with $STAGE as its only profiler, by the classic commands.
works_on() {
	boot "$@" --no-profiler --add "$STAGE:." --workload split <<-'GUEST'
		set -e
		opcontrol --init
		opcontrol --no-vmlinux --timer-rate=10000 --session-dir=/out/session
		opcontrol --event=CPU_CYCLES:100000:0:1:1
		opcontrol --start; ./split 1000; opcontrol --dump; opcontrol --stop; opcontrol --shutdown
		! command -v opreport || opreport --session-dir=/out/session -l -x image:/work/split >/out/report
		opcontrol --deinit
	GUEST
	opreport --session-dir="$OUT/session" --root="$OUT/root" -l -x image:/work/split | assert_split
}

# DKMS needs /proc. In a namespace, the mount ends with the command.
in_root() { unshare --mount --pid --fork --mount-proc="$PWD/root/proc" chroot root "$@"; }

@test "make dist holds every file under version control" {
	[[ -e $TOP/.git ]] || skip 'not a clone'
	assert_equal "$(git -C "$TOP" ls-files | while read -r file; do
		[[ -e source/$file || ! -e $TOP/$file ]] || echo "$file"
	done)" ''
}

@test "make install from the tarball profiles and reports, and make uninstall removes it all" {
	local make=(make -s -C source -j"$(nproc)" O="$PWD/objects" KDIR="$(kernel_of x86)" DESTDIR="$STAGE")
	"${make[@]}" install
	[[ ! -e source/build && -f $STAGE/usr/local/share/man/man1/opcontrol.1 ]]
	[[ -f $STAGE/usr/local/share/doc/oprofile/internals/glossary.md ]]
	assert_equal "$(ls "$STAGE/usr/local/bin")" "$(ls objects/bin)"
	mv source elsewhere
	works_on x86 --package libdw1
	assert_split <"$OUT/report"
	mv elsewhere source
	"${make[@]}" uninstall
	assert_equal "$(find "$STAGE" ! -type d)" ''
}

@test "make install-python puts the package where that Python finds it, or under DESTDIR and PREFIX" {
	/usr/bin/python3 -m venv --without-pip venv
	make -s -C source install-python PYTHON="$PWD/venv/bin/python"
	venv/bin/python -c 'import oprofile.counts'
	make -s -C source uninstall-python PYTHON="$PWD/venv/bin/python"
	assert_equal "$(find venv -name 'oprofile*')" ''
	make -s -C source install-python PYTHON=/usr/bin/python3 DESTDIR="$STAGE" PREFIX=/usr
	ls "$STAGE"/usr/lib/python3/dist-packages/oprofile/{_count.so,py.typed}
}

@test "a static musl recorder, installed from the clone, runs the classic commands" {
	local musl
	musl=$(rig_call debian_tree arm64 musl-dev)
	sed -E "s,/usr/(lib|include)/,$musl&,g" "$musl/usr/lib/aarch64-linux-musl/musl-gcc.specs" >specs
	make -s -C "$TOP" -j"$(nproc)" O="$PWD/objects" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- \
		CC="aarch64-linux-gnu-gcc -specs=$PWD/specs" KDIR="$(kernel_of arm64-bare)" STATIC=1 \
		DESTDIR="$STAGE" PREFIX=/usr INSTALL_STRIP=1 install-recorder
	run -0 readelf -d "$STAGE/usr/bin/oprofiled"
	assert_contains "$output" 'no dynamic section'
	# It names one setting of glibc's, for an unwinder that may be built with that.
	assert_equal "$(strings "$STAGE/usr/bin/oprofiled" | grep -i glibc | LC_ALL=C sort | xargs)" \
		'GLIBC_TUNABLES glibc.malloc.tcache_count=0:%s'
	works_on arm64-bare
}

@test "the README's recipe, with a static unwinder, gives whole stacks of Thumb code" {
	local root
	root=$(rig_call debian_tree armhf libdw-dev libelf-dev liblzma-dev zlib1g-dev libbz2-dev)
	# The toolchain's own C library comes first.
	PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/arm-linux-gnueabihf/pkgconfig \
		make -s -C source -j"$(nproc)" O="$PWD/objects" ARCH=arm CROSS_COMPILE=arm-linux-gnueabihf- \
		KDIR="$(kernel_of armv7)" TOOL_CPPFLAGS="-idirafter $root/usr/include" \
		LDFLAGS=-L/usr/arm-linux-gnueabihf/lib STATIC=1 DESTDIR="$STAGE" PREFIX=/usr INSTALL_STRIP=1 \
		install-recorder install-unwinder
	assert_between "$(wc -c <"$STAGE/usr/bin/opunwind")" 1 1000000
	boot armv7 --no-profiler --add "$STAGE:." --workload split <<-'GUEST'
		set -e
		opcontrol --session-dir=/out/session --event=CPU_CYCLES:100000 --callgraph=16 --start
		./split 1000
		opcontrol --deinit
	GUEST
	run -0 --separate-stderr report session --format=folded image:/work/split
	assert_between "$(grep -c '^split;_start;.*;main;' <<<"$output")" 3 1000
	assert_lacks "$(grep ';main;' <<<"$output")" 'stack cut'
}

@test "the Debian packages install, build the module by DKMS, profile, and purge" {
	((EUID == 0)) || skip 'installing into a scratch root needs root'
	local release
	release=$(release_of x86)
	DEB_BUILD_OPTIONS="parallel=$(nproc)" make -s -C source deb >deb.log
	assert_contains "$(dpkg --contents source/build/python3-oprofile_*.deb)" /usr/lib/python3/dist-packages/oprofile/_count
	cp -a "$("$TOP/tests/rig/debian-root" "$release")" root
	cp source/build/oprofile{,-dkms}_*.deb root/tmp/
	in_root sh -c 'dpkg --install /tmp/*.deb'

	mkdir -p "$STAGE"/{usr/bin,"lib/modules/$release"}
	cp root/usr/bin/op{control,erf,help,rofiled,report} "$STAGE/usr/bin/"
	cp -r "root/lib/modules/$release/updates" "$STAGE/lib/modules/$release/"
	works_on x86 --package libdw1
	assert_split <"$OUT/report"

	# 77 is DKMS's status for a kernel that it is told to skip.
	run -77 in_root sh -c 'dkms build "oprofile/$(dpkg-query -Wf \${Version} oprofile-dkms)" \
		-k 4.9.0-1-amd64 --kernelsourcedir "/usr/src/linux-headers-$0"' "$release"

	in_root dpkg --purge oprofile oprofile-dkms
	assert_equal "$(find root/usr root/var/lib/dkms -name 'oprofile*' ! -path '*/linux-headers-*')" ''
}

# Buildroot itself is not at hand. This runs the package's own commands, then the two that
# Buildroot's kernel-module and Yocto's module class give to kbuild.
@test "the Buildroot package's commands, and kbuild run in the source, give a recorder" {
	local cross=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)
	cat >source/rules.mk <<-'MAKE'
		include scripts/buildroot/external.mk
		$(CURDIR)/.stamp:
	MAKE
	printf '\t$(OPROFILE2_%s_CMDS)\n' BUILD INSTALL_TARGET >>source/rules.mk
	make -s -C source -f rules.mk O=/no/such/output BR2_EXTERNAL_OPROFILE2_PATH=scripts/buildroot \
		TARGET_DIR="$STAGE" TARGET_CONFIGURE_OPTS='CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CFLAGS=-Os'
	make -s -C "$(kernel_of arm64-bare)" -j"$(nproc)" "${cross[@]}" M="$PWD/source" modules
	make -s -C "$(kernel_of arm64-bare)" "${cross[@]}" M="$PWD/source" INSTALL_MOD_PATH="$STAGE" \
		DEPMOD=true modules_install
	works_on arm64-bare
}

@test "DKMS is told to build for Linux 4.19 and later, and no earlier" {
	local release built=()
	# shellcheck source=/dev/null
	. source/scripts/debian/oprofile-dkms.dkms
	for release in 3.16.0 4.1.9 4.18.0-553 4.19.0-27 5.4.0-150 5.9.16 5.10.0-9 5.15.0 6.1.0-50 7.3.0 10.0.1; do
		[[ ! $release =~ $BUILD_EXCLUSIVE_KERNEL ]] || built+=("$release")
	done
	assert_equal "${built[*]}" '4.19.0-27 5.4.0-150 5.9.16 5.10.0-9 5.15.0 6.1.0-50 7.3.0 10.0.1'
}

@test "the Yocto recipes name this version and this licence" {
	local recipes=source/scripts/yocto/recipes-kernel/oprofile2 version
	version=$(ophelp --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+')
	ls "$recipes/oprofile2_$version.bb" "$recipes"/{oprofile2-module,python3-oprofile2}_"$version".bb
	assert_contains "$(<"$recipes/oprofile2.inc")" "md5=$(md5sum <source/COPYING | cut -c1-32)"
}
