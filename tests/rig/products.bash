# SPDX-License-Identifier: GPL-2.0
# Builds the profiler, and test modules, for a board.

TOP=$(cd "$RIG/../.." && pwd)
BUILD=${OPROFILE_BUILD:-$TOP/build}/rig
TOOL_LIBRARIES=(libdw1 libelf1 liblzma5 zlib1g)

use_architecture() {
	DEBIAN_ARCH=$1
	case $1 in
	arm64)
		KERNEL_ARCH=arm64 TRIPLE=aarch64-linux-gnu CONSOLE=ttyAMA0
		QEMU=(qemu-system-aarch64 -M "virt,gic-version=3" -cpu cortex-a53)
		;;
	armhf)
		KERNEL_ARCH=arm TRIPLE=arm-linux-gnueabihf CONSOLE=ttyAMA0
		QEMU=(qemu-system-arm -M "virt,highmem=off" -cpu cortex-a15)
		;;
	amd64)
		KERNEL_ARCH=x86 TRIPLE=x86_64-linux-gnu CONSOLE=ttyS0
		QEMU=(qemu-system-x86_64 -cpu EPYC)
		;;
	esac
}

# What the report tools compile against.
sysroot() {
	debian_tree "$DEBIAN_ARCH" libdw-dev libelf-dev libiberty-dev liblzma-dev zlib1g-dev
}

# kernel_make ARG...: a board whose kernel needs another toolchain redefines this.
kernel_make() { make ARCH="$KERNEL_ARCH" CROSS_COMPILE="$TRIPLE-" "$@"; }

# Runs a command with the lock on directory $1, and apart from any calling make.
building_in() {
	local dir=$1
	shift
	mkdir -p "$dir"
	(
		unset MAKEFLAGS MAKELEVEL O ARCH CROSS_COMPILE KDIR CC CFLAGS LDFLAGS STATIC SYSROOT
		flock 7
		logged "$dir/log" "$@"
	) 7>"$dir/lock"
}

# build_programs TARGET...: print the directory of the board's programs.
build_programs() {
	local dir=$BUILD/$DEBIAN_ARCH root libs
	root=$(sysroot)
	libs=$root/usr/lib/$TRIPLE
	# The toolchain's libc comes first: the sysroot's is a script that names absolute paths.
	building_in "$dir" make -C "$TOP" -j"$(nproc)" O="$dir" CROSS_COMPILE="$TRIPLE-" \
		TOOL_CPPFLAGS="-idirafter $root/usr/include" \
		TOOL_LDLIBS="-L/usr/$TRIPLE/lib -L$libs -Wl,-rpath-link,$libs:$root/lib/$TRIPLE -ldw -lelf -lz -llzma -liberty -lm -ldl ${NEWER_LOADER:+$libs/libc.so.6 $libs/$NEWER_LOADER}" \
		"$@"
	echo "$dir/bin"
}

# unless_current DIR SOURCES COMMAND...: kbuild takes seconds to find nothing to do.
unless_current() {
	local dir=$1 sources stamp
	read -ra sources <<<"$2"
	stamp=$(cd "$TOP" && { echo "${*:3}" && find "${sources[@]}" -type f -print0 | sort -z |
		xargs -0 cat; } | digest)
	shift 2
	[[ -e $dir/stamp && $(<"$dir/stamp") == "$stamp" ]] && return
	rm -f "$dir/stamp"
	"$@" && echo "$stamp" >"$dir/stamp"
}

# build_module [TEST_BUILD]: print the path of the board's oprofile.ko.
build_module() {
	local dir=$BUILD/${kernel##*/}${1:+-$1}
	building_in "$dir" unless_current "$dir" "Kbuild kmod oprofilefs tests/kmod" \
		kernel_make -C "$TOP" -j"$(nproc)" O="$dir" KDIR="$kernel/build" \
		KBUILD_FLAGS="${1:+OPROFILE_TEST=$1}" module
	echo "$dir/oprofile.ko"
}

compile_test_module() {
	local dir=$1 name=$2 kernel=$3
	ln -sf "$TOP/tests/modules/$name.c" "$dir/"
	printf 'obj-m := %s.o\nccflags-y := -g -std=gnu11 -I%s\n' "$name" "$TOP" >"$dir/Kbuild"
	kernel_make -C "$kernel/build" M="$dir" CONFIG_DEBUG_INFO_BTF_MODULES= modules
}

# build_test_module NAME: print the path of tests/modules/NAME.c, built.
build_test_module() {
	local dir=$BUILD/${kernel##*/}/test-$1
	building_in "$dir" unless_current "$dir" "tests/modules/$1.c" compile_test_module "$dir" "$1" "$kernel"
	echo "$dir/$1.ko"
}

# build_workload NAME: print the path of tests/workloads/NAME.c, built.
build_workload() {
	local dir=$BUILD/$DEBIAN_ARCH/workload-$1
	building_in "$dir" unless_current "$dir" tests/workloads \
		"$TRIPLE-gcc" -O2 -g -D_GNU_SOURCE -fno-omit-frame-pointer -pthread \
		-o "$dir/$1" "$TOP/tests/workloads/$1.c"
	echo "$dir/$1"
}
