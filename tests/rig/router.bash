# SPDX-License-Identifier: GPL-2.0
# A toolchain and programs as OpenWrt builds them for mips_24kc, from Debian's sources: big-endian,
# soft-float, on musl, as MIPS16 with -Os, and with no unwind tables or section headers.

ROUTER_GCC=mips-linux-gnu-gcc
ROUTER_CPU='-mips32r2 -mtune=24kc -msoft-float -mno-branch-likely'
ROUTER_CFLAGS='-Os -fno-plt -mips16 -minterlink-mips16 -ffunction-sections -fdata-sections'
# Debian's libgcc computes with an FPU, so these parts of it are built again.
SOFT_FLOAT_PARTS=({add,sub,mul,div}{s,d}f3 {neg,eq,ge,le,unord}{s,d}f2 fix{,uns}{s,d}f{s,d}i
	float{,un}{s,d}i{s,d}f extendsfdf2 truncdfsf2)

# in_source DIR PACKAGE FUNCTION: runs "FUNCTION DIR" in that package's source, and removes the source.
in_source() {
	mkdir "$1/source"
	debian_source "$1/source" "$2"
	say "building $2 for the router, once"
	(
		unset MAKEFLAGS MAKELEVEL O ARCH CROSS_COMPILE CC CFLAGS LDFLAGS
		cd "$1/source" && logged "$1.log" "$3" "$1"
	)
	rm -rf "$1/source"
}

make_musl() {
	./configure --target=mips-linux-gnu --prefix="$1/usr" --syslibdir=/lib --disable-wrapper \
		--disable-optimize CC=$ROUTER_GCC CFLAGS="$ROUTER_CPU -Os" LDFLAGS=-Wl,--no-warn-mismatch \
		LIBCC="$1/libsoft-float.a -lgcc" AR=mips-linux-gnu-ar RANLIB=mips-linux-gnu-ranlib &&
		make -j"$(nproc)" install-libs install-headers LDSO_PATHNAME="$1/ld-musl" syslibdir="$1" &&
		sh tools/musl-gcc.specs.sh "$1/usr/include" "$1/usr/lib" /lib/ld-musl-mips-sf.so.1 |
		sed "s|^libgcc.a|$1/libsoft-float.a &|" >"$1/specs"
}

make_soft_float() {
	local dir=$1 gcc=$1/gcc
	mkdir "$gcc"
	debian_unpack "$gcc" bookworm "$(dpkg --print-architecture)" gcc-12-source
	tar -C "$gcc" --strip-components=1 --wildcards -xf "$gcc"/usr/src/gcc-12/gcc-12*.tar.xz \
		'*/libgcc/soft-fp' '*/libgcc/config/mips/sfp-machine.h' '*/include/longlong.h'
	# shellcheck disable=SC2086
	(cd "$gcc/libgcc/soft-fp" &&
		$ROUTER_GCC $ROUTER_CPU -Os -w -fPIC -fvisibility=hidden -ffreestanding -I../config/mips \
			-I../../include -c "${SOFT_FLOAT_PARTS[@]/%/.c}" &&
		mips-linux-gnu-ar qcs "$dir/libsoft-float.a" ./*.o)
	rm -rf "$gcc"
}

fill_router_toolchain() {
	local dir=$1 tool
	make_soft_float "$dir"
	in_source "$dir" musl make_musl
	ln -s /usr/mips-linux-gnu/include/{linux,asm,asm-generic,mtd} "$dir/usr/include/"
	mkdir "$dir/bin"
	printf '#!/bin/sh\nexec %s -specs %q %s -Wl,--no-warn-mismatch "$@"\n' \
		$ROUTER_GCC "$dir/specs" "$ROUTER_CPU" >"$dir/bin/$TRIPLE-gcc"
	chmod 755 "$dir/bin/$TRIPLE-gcc"
	for tool in ar ranlib strip nm; do
		ln -s "$(command -v "mips-linux-gnu-$tool")" "$dir/bin/$TRIPLE-$tool"
	done
}

router_toolchain() { cached compilers/router fill_router_toolchain; }

# install_bare FILE DIR PATH: as sstrip leaves it. DIR.symbols keeps the original, for the tests.
install_bare() {
	install -D "$1" "$2.symbols/$3"
	install -D "$1" "$2/$3"
	"$TRIPLE-strip" "$2/$3"
	dd if=/dev/zero of="$2/$3" bs=1 seek=32 count=4 conv=notrunc status=none
	dd if=/dev/zero of="$2/$3" bs=1 seek=48 count=4 conv=notrunc status=none
}

make_busybox() {
	make allnoconfig &&
		sed 's/#.*//' "$RIG/configs/router-busybox.txt" | xargs -n 1 |
		sed 's/.*/s|^# CONFIG_& is not set|CONFIG_&=y|/' | sed -i -f - .config &&
		make oldconfig < <(yes "") &&
		make -j"$(nproc)" CROSS_COMPILE="$TRIPLE-" CONFIG_EXTRA_CFLAGS="$ROUTER_CFLAGS -g" \
			SKIP_STRIP=y busybox &&
		install_bare busybox "$1" bin/busybox &&
		install_bare "$(router_toolchain)/usr/lib/libc.so" "$1" lib/ld-musl-mips-sf.so.1
}

# The interpreter is a library, as in OpenWrt.
# shellcheck disable=SC2086
make_lua() {
	cd src && mv lua.c luac.c .. &&
		"$TRIPLE-gcc" $ROUTER_CFLAGS -g -DLUA_USE_POSIX -fPIC -shared -o liblua.so ./*.c &&
		"$TRIPLE-gcc" $ROUTER_CFLAGS -g -DLUA_USE_POSIX -I. -o lua ../lua.c -L. -llua &&
		install_bare lua "$1" usr/bin/lua5.4 && install_bare liblua.so "$1" usr/lib/liblua.so
}

make_zlib() {
	CC=$TRIPLE-gcc AR=$TRIPLE-ar CFLAGS=$ROUTER_CFLAGS ./configure --static --prefix="$1/usr" &&
		make -j"$(nproc)" install
}

# musl has neither argp nor fts. Only elfutils' own programs need the files that use them.
make_elfutils() {
	local part
	truncate -s 0 lib/{color,printversion}.c libdwfl/{argp-std,linux-kernel-modules}.c &&
		./configure --host=mips-linux-gnu CC="$TRIPLE-gcc" CFLAGS="$ROUTER_CFLAGS -w -I$1/usr/include" \
			LDFLAGS="-L$1/usr/lib" --disable-{nls,debuginfod,libdebuginfod,demangler,symbol-versioning} \
			--disable-dependency-tracking --without-{bzlib,lzma,zstd} \
			ac_cv_search_{argp_parse,fts_close,_obstack_free}='none required' || return
	for part in lib/libeu libelf/libelf libcpu/libcpu backends/libebl_backends libebl/libebl \
		libdwelf/libdwelf libdwfl/libdwfl libdw/libdw; do
		make -j"$(nproc)" -C "${part%/*}" "${part#*/}.a" || return
	done
	install -Dt "$1/usr/lib" lib/libeu.a libelf/libelf.a libdw/libdw.a &&
		install -Dt "$1/usr/include" libelf/{libelf,gelf}.h libdw/dwarf.h &&
		install -Dt "$1/usr/include/elfutils" libdw/libdw.h libdwfl/libdwfl.h libdwelf/libdwelf.h version.h
}

fill_router_libraries() {
	in_source "$1" zlib make_zlib
	in_source "$1" elfutils make_elfutils
}

router_libraries() { cached trees/router-libraries fill_router_libraries; }

# router_package NAME: print its tree. The unwinder is static, and so needs no library there.
router_package() {
	case $1 in
	busybox) cached "trees/router-busybox-$(digest <"$RIG/configs/router-busybox.txt")" in_source busybox make_busybox ;;
	lua5.4) cached trees/router-lua in_source lua5.4 make_lua ;;
	"${TOOL_LIBRARIES[0]}") cached trees/router-nothing : ;;
	*) die "only busybox and lua5.4 are built for the router, and not $1" ;;
	esac
}

# router_programs TARGET...: print the directory of the recorder and, for "tools", opunwind and opcheck.
router_programs() {
	local dir=$BUILD/router targets=${*/#tools/unwinder opcheck} libraries
	libraries=$(router_libraries)/usr
	# shellcheck disable=SC2086
	building_in "$dir" make -C "$TOP" -j"$(nproc)" O="$dir" CROSS_COMPILE="$TRIPLE-" \
		CFLAGS="$ROUTER_CFLAGS -fno-pie -mplt" LDFLAGS='-s -no-pie' TOOL_CPPFLAGS="-I$libraries/include" \
		TOOL_LDLIBS="-static -L$libraries/lib -ldw -lelf -leu -lz" $targets
	echo "$dir/bin"
}
