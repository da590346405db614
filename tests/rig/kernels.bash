# SPDX-License-Identifier: GPL-2.0
# Board kernels. Each cache entry holds "image" to boot and "build" to build
# modules against; Debian's also hold "modules" and "dtbs".

fill_debian_kernel() {
	local dir=$1 suite=$2 arch=$3 flavour=$4 image headers common kbuild
	image=$(debian_depends "$suite" "$arch" "linux-image-$flavour" '^linux-image-')
	headers=linux-headers-${image#linux-image-}
	common=$(debian_depends "$suite" "$arch" "$headers" '-common')
	kbuild=$(debian_depends "$suite" "$arch" "$headers" '^linux-kbuild')
	debian_unpack "$dir" "$suite" "$arch" "$image" "$headers" "$common"
	debian_unpack "$dir" "$suite" "$(dpkg --print-architecture)" "$kbuild"
	sed -i "s|/usr/src|$dir/usr/src|g" "$dir/usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" "$dir/build"
	ln -sr "$(find "$dir/boot" -name 'vmlinu[xz]-*')" "$dir/image"
	ln -sr "$(find "$dir" -type d -path '*/lib/modules/*' -name kernel -prune)" "$dir/modules"
	ln -s "usr/lib/$image" "$dir/dtbs"
}

# debian_kernel SUITE ARCH FLAVOUR: print the entry for linux-image-FLAVOUR.
debian_kernel() { cached "kernels/$1-$2-$3" fill_debian_kernel "$@"; }

fill_kernel_source() {
	local dir=$1 version=$2
	debian_unpack "$dir" bookworm "$(dpkg --print-architecture)" "linux-source-$version"
	say "unpacking Linux $version"
	tar -C "$dir" --strip-components=1 -xf "$dir/usr/src/linux-source-$version.tar.xz"
	rm -r "$dir/usr/src"
}

# kernel_source VERSION: print the source tree of Debian's linux-source-VERSION.
kernel_source() { cached "sources/linux-$1" fill_kernel_source "$1"; }

# configure_tiny_kernel SOURCE BUILD FRAGMENT...: tinyconfig and the fragments.
configure_tiny_kernel() {
	local source=$1 build=$2 line
	shift 2
	local make=(kernel_make -C "$source" O="$build")
	logged "$build.log" "${make[@]}" tinyconfig
	cat "$@" >>"$build/.config"
	logged "$build.log" "${make[@]}" olddefconfig
	while read -r line; do
		grep -qxF "$line" "$build/.config" || die "the kernel's configuration refused $line"
	done < <(grep -h '^CONFIG_' "$@")
}

# compile_kernel BUILD TARGET...: with a line of progress now and then.
compile_kernel() {
	local build=$1
	shift
	kernel_make -C "$build" -j"$(nproc)" "$@" 2>&1 |
		tee "$build.log" | awk '/^  CC / && ++n % 100 == 0 { print "rig:   " n " files"; fflush() }' ||
		die "the kernel did not build (see $build.log)"
}

fill_tiny_kernel() {
	local dir=$1 version=$2 source image
	shift 2
	source=$(kernel_source "$version")
	say "building Linux $version, once; this takes some minutes"
	configure_tiny_kernel "$source" "$dir/build" "$@"
	case $KERNEL_ARCH in
	# QEMU loads a 32-bit kernel where only its decompressor can run.
	arm) image=arch/arm/boot/zImage ;;
	mips) image=vmlinux ;;
	*) image=arch/$KERNEL_ARCH/boot/Image ;;
	esac
	compile_kernel "$dir/build" "${image##*/}" modules
	ln -s "build/$image" "$dir/image"
}

# tiny_kernel VERSION FRAGMENT...: print the entry for a kernel built
# from tinyconfig and these files of configs/.
tiny_kernel() {
	local version=$1 name fragments=()
	shift
	for name; do
		fragments+=("$RIG/configs/$name.config")
	done
	cached "kernels/tiny-$version-$1-$(grep -h CONFIG_ "${fragments[@]}" | digest)" \
		fill_tiny_kernel "$version" "${fragments[@]}"
}

# is_for_board DIR: whether the kernel that was configured there has the board's architecture.
is_for_board() {
	[[ $1 ]] || return 1
	[[ -f $1/.config ]] || die "$1 has no .config: give the directory in which a kernel was built"
	grep -qx "CONFIG_${KERNEL_ARCH/powerpc/ppc}=y" --ignore-case "$1/.config"
}

# given_kernel DIR: print an entry for the kernel that was built there.
given_kernel() {
	local tree image option dir
	tree=$(realpath -m "$1")
	is_for_board "$tree" || die "$1 is not configured for $KERNEL_ARCH"
	case $KERNEL_ARCH in
	arm) image=arch/arm/boot/zImage ;;
	x86) image=arch/x86/boot/bzImage ;;
	arm64 | riscv) image=arch/$KERNEL_ARCH/boot/Image ;;
	*) image=vmlinux ;;
	esac
	[[ -f $tree/$image && -f $tree/Module.symvers ]] || die "$1 is not built: make ${image##*/} modules"
	for option in BLK_DEV_INITRD DEVTMPFS PROC_FS SYSFS BINFMT_SCRIPT MODULES; do
		grep -qx "CONFIG_$option=y" "$tree/.config" || die "the rig needs CONFIG_$option=y in $1"
	done
	# A kernel that was built again gets a new name, and so new modules.
	# shellcheck disable=SC2153
	dir=$BUILD/given/given-$({ echo "$tree" && stat -c %y "$tree/$image"; } | digest)
	mkdir -p "$dir"
	ln -sfn "$tree" "$dir/build"
	ln -sfn "$tree" "$dir/modules"
	ln -sfn "$tree/arch/$KERNEL_ARCH/boot/dts" "$dir/dtbs"
	ln -sfn "$tree/$image" "$dir/image"
	echo "$dir"
}
