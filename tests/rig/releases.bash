# SPDX-License-Identifier: GPL-2.0
# Kernels of the Debian releases before and after the host's, with compilers for them, and a newer QEMU.

NEWER_SUITE=trixie-backports
NEWER_GCC=14

# Debian's headers ask for their compiler by version. An older kernel builds with ours.
# A link would not do where ours is ccache, which goes by the name that it was called by.
fill_older_compiler() {
	printf '#!/bin/sh\nexec %s "$@"\n' "$TRIPLE-gcc" >"$1/$TRIPLE-gcc-10"
	chmod 755 "$1/$TRIPLE-gcc-10"
}

# use_older_kernel FLAVOUR: Linux 5.10.
use_older_kernel() {
	FLAVOUR=$1
	board_kernel() { debian_kernel bullseye "$DEBIAN_ARCH" "$FLAVOUR"; }
	compiler_path() { cached "compilers/gcc-10-$TRIPLE" fill_older_compiler; }
	kernel_make() { make_with_compiler "$@"; }
}

make_with_compiler() {
	local path
	path=$(compiler_path)
	PATH=$path:$PATH make ARCH="$KERNEL_ARCH" CROSS_COMPILE="$TRIPLE-" "$@"
}

# run_on_libc_of TREE DIR...: a newer release's programs need its libc. Loading
# each through that release's ld.so takes no chroot, and so no privilege.
run_on_libc_of() {
	local tree=$1 libraries loader program
	shift
	loader=$(find "$tree/usr/lib" -type f -name 'ld-linux*.so.*' -print -quit)
	libraries=${loader%/*}
	while read -r program; do
		[[ $(head -c 4 "$program" | tr -d '\0') == $'\177ELF' ]] || continue
		mv "$program" "$program.elf"
		# shellcheck disable=SC2016
		printf '#!/bin/sh\nexec %q --library-path %q --argv0 "$0" %q "$@"\n' \
			"$loader" "$libraries" "$program.elf" >"$program"
		chmod 755 "$program"
	done < <(find "$@" -type f -executable ! -name '*.so*' ! -name '*.elf')
}

# fill_with_programs DIR SUITE PACKAGE...: for this machine, with all that they need.
fill_with_programs() {
	local dir=$1 suite=$2 host packages
	host=$(dpkg --print-architecture)
	mapfile -t packages < <(debian_apt "$suite" "$host" apt-get -s --no-install-recommends install "${@:3}" |
		awk '$1 == "Inst" && $2 !~ /san[0-9]/ { print $2 }')
	debian_unpack "$dir" "$suite" "$host" "${packages[@]}"
	make_links_relative "$dir"
	mkdir -p "$dir/usr/libexec"
	run_on_libc_of "$dir" "$dir/usr/bin" "$dir/usr/libexec"
}

newer_compiler() {
	cached "compilers/$NEWER_SUITE-$TRIPLE" fill_with_programs "$NEWER_SUITE" \
		"gcc-$NEWER_GCC-${TRIPLE//_/-}" libelf1t64 libdw1t64 libssl3t64
}

# On a counted clock, QEMU 7.2 lets one CPU run until the next timer is due, and so starves another
# that it spins for. QEMU 10 divides that time among them. A filter on a hub that leads nowhere is
# a timer that no guest can stop, which keeps each turn short.
use_qemu_that_takes_turns() {
	local suite=${NEWER_SUITE%-backports} tree
	tree=$(cached "tools/qemu-$suite" fill_with_programs "$suite" qemu-system-arm qemu-system-x86)
	QEMU=("$tree/usr/bin/${QEMU[0]}" "${QEMU[@]:1}" -L "$tree/usr/share/qemu" -L "$tree/usr/share/seabios"
		-netdev "hubport,id=nowhere,hubid=0" -object "filter-buffer,id=turns,netdev=nowhere,interval=50")
	clock_shift=${clock_shift:-0}
}

# The image's package is only a name here: the kernel itself is in linux-binary.
fill_newer_kernel() {
	local dir=$1 arch=$DEBIAN_ARCH release headers common kbuild compiler
	compiler=$(newer_compiler)
	release=$(debian_depends "$NEWER_SUITE" "$arch" "linux-image-$2" '^linux-image-')
	release=${release#linux-image-}
	headers=linux-headers-$release
	common=$(debian_depends "$NEWER_SUITE" "$arch" "$headers" '-common')
	kbuild=$(debian_depends "$NEWER_SUITE" "$arch" "$headers" '^linux-kbuild')
	debian_unpack "$dir" "$NEWER_SUITE" "$arch" "linux-binary-$release" "$headers" "$common"
	debian_unpack "$dir" "$NEWER_SUITE" "$(dpkg --print-architecture)" "$kbuild"
	make_links_relative "$dir"
	run_on_libc_of "$compiler" "$dir/usr/lib/$kbuild"
	sed -i "s|/usr/src|$dir/usr/src|g" "$dir/usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" "$dir/build"
	ln -s "$(find "$dir" -type f -name 'vmlinuz*' -print -quit)" "$dir/image"
}

# use_newer_kernel FLAVOUR: the latest backport, 7.3 at the time of writing.
use_newer_kernel() {
	FLAVOUR=$1
	board_kernel() { cached "kernels/$NEWER_SUITE-$DEBIAN_ARCH-$FLAVOUR" fill_newer_kernel "$FLAVOUR"; }
	compiler_path() { echo "$(newer_compiler)/usr/bin"; }
	kernel_make() { make_with_compiler "$@"; }
}
