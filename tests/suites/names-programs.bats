#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Programs linked, stripped and run in many ways on one board, and named on the host.
# shellcheck disable=SC2154,SC2030,SC2031

load ../lib/common
load ../lib/programs

LINKED=(pie fixed static static-pie lld lld-fixed mold mold-fixed align-4k align-64k segments
	segments-lld musl musl-static arm-and-thumb aliases unsized c++ no-build-id)
STRIPPED=(build-id-tree debuglink debuglink-no-id minidebuginfo compressed dynsym no-sections)

build_with_musl() {
	local lib=$1/usr/lib/aarch64-linux-musl
	build "$ARM64" "$2" shares.c -nostdinc -isystem "$1/usr/include/aarch64-linux-musl" -nostdlib \
		"$lib/crt1.o" "$lib/crti.o" -L"$lib" -no-pie "${@:3}" -lc -lgcc "$lib/crtn.o"
}

build_linked() {
	local far='-DTHIRTY=__attribute__((section(".far")))' linker
	build "$ARM64" pie shares.c
	build "$ARM64" fixed shares.c -no-pie
	build "$ARM64" static shares.c -static
	build "$ARM64" static-pie shares.c -static-pie
	for linker in lld mold; do
		link_with "$linker" "$ARM64" "$linker" shares.c
		link_with "$linker" "$ARM64" "$linker-fixed" shares.c -no-pie
	done
	build "$ARM64" align-4k shares.c -Wl,-z,max-page-size=4096,-z,separate-code
	build "$ARM64" align-64k shares.c -Wl,-z,max-page-size=65536,-z,separate-code
	build "$ARM64" segments shares.c -no-pie "$far" -Wl,--section-start=.far=0x900000
	link_with lld "$ARM64" segments-lld shares.c "$far" -Wl,--section-start=.far=0x900000
	build_with_musl "$MUSL" musl -Wl,-dynamic-linker,/lib/ld-musl-aarch64.so.1
	build_with_musl "$MUSL" musl-static -static
	build "$ARM" arm-and-thumb shares.c -mthumb '-DTHIRTY=__attribute__((target("arm")))'
	build "$ARM64" aliases shares.c -Wl,--defsym=__sixty=sixty,--defsym=_thirty=thirty
	build "$ARM64" unsized shares.c -finhibit-size-directive
	"$ARM64-g++" -O2 -g -o c++ -x c++ "$SOURCES/shares.c"
	build "$ARM64" no-build-id shares.c -Wl,--build-id=none
}

# Each has a build ID of its own, and its debug file stays on the host.
build_stripped() {
	local name debug=$WORK/debug
	mkdir -p "$debug"
	for name in build-id-tree debuglink minidebuginfo compressed dynsym no-sections; do
		build "$ARM64" "$name" shares.c -Wl,--build-id="0x$(md5sum <<<"$name" | cut -c1-32)" \
			"$([[ $name == dynsym || $name == no-sections ]] && echo -rdynamic || echo -g)"
	done
	build "$ARM64" debuglink-no-id shares.c -Wl,--build-id=none -falign-functions=64
	"$ARM64-objcopy" --only-keep-debug build-id-tree "$(build_id_path "$debug" build-id-tree)"
	"$ARM64-objcopy" --only-keep-debug --compress-debug-sections compressed "$(build_id_path "$debug" compressed)"
	"$ARM64-objcopy" --only-keep-debug debuglink "$debug/one.dbg"
	"$ARM64-objcopy" --only-keep-debug debuglink-no-id "$debug/two.dbg"
	"$ARM64-objcopy" --only-keep-debug minidebuginfo "$WORK/mini"
	"$ARM64-objcopy" -S --keep-symbol={sixty,thirty,ten} "$WORK/mini" && xz "$WORK/mini"
	"$ARM64-strip" "${STRIPPED[@]}"
	"$ARM64-objcopy" --add-gnu-debuglink="$debug/one.dbg" debuglink
	"$ARM64-objcopy" --add-gnu-debuglink="$debug/two.dbg" debuglink-no-id
	"$ARM64-objcopy" --add-section .gnu_debugdata="$WORK/mini.xz" minidebuginfo
	drop_section_headers no-sections
}

setup_file() {
	local mode
	MUSL=$(debian_files arm64 musl-dev musl)
	DEBUG=$(debian_files arm64 libc6-dbg libstdc++6-12-dbg)
	export DEBUG
	mkdir -p "$WORK/programs" && cd "$WORK/programs" || return
	build_linked
	build_stripped
	build "$ARM64" lives lives.c -Wl,-z,lazy
	for mode in fork threads plugins plt jit anon vdso; do cp lives "$mode"; done
	build "$ARM" vdso32 lives.c
	build "$ARM64" first.so plugin.c -shared -fPIC -DNAME=in_first
	build "$ARM64" second.so plugin.c -shared -fPIC -DNAME=in_second
	"$ARM64-g++" -O2 -g -o classes "$SOURCES/classes.cc"
	boot arm64 --tools --add "$PWD:/work" --add "$DEBUG/lib:/lib" \
		--add "$DEBUG/usr/lib/$ARM64/debug/libstdc++.so.6:/lib/$ARM64/libstdc++.so.6" \
		--add "$MUSL/lib/ld-musl-aarch64.so.1:/lib/ld-musl-aarch64.so.1" \
		--add "/usr/$ARM/lib/ld-linux-armhf.so.3:/lib/ld-linux-armhf.so.3" \
		--add "/usr/$ARM/lib/libc.so.6:/lib/$ARM/libc.so.6" <<-SCRIPT
			set -e
			opcontrol --start --event=CPU_CYCLES:25000:0:0:1 --session-dir=/out/session
			for program in ${LINKED[*]} ${STRIPPED[*]}; do ./\$program 30000000; done
			for mode in fork threads jit anon vdso; do ./\$mode \$mode 30000000; done
			./plugins plugins 100000000 >/out/plugin-addresses
			./vdso32 vdso 10000000
			./classes 3000
			opcontrol --shutdown
			opcontrol --start --event=CPU_CYCLES:10000:0:0:1 --session-dir=/out/dense
			./plt plt 85000000
			opcontrol --shutdown
			rm /tmp/perf-*.map
			step summary opreport --session-dir=/out/session -f
			step details opreport --session-dir=/out/session -dgf
		SCRIPT
}

all_of() { report session -ln --image-path="$WORK/debug,$DEBUG/usr/lib/debug" "image:/work/$1" "${@:2}"; }

# 30 million loops of two cycles are 2,400 samples, so none went to another program.
splits_truly() {
	local program listing
	for program; do
		echo "$program:"
		listing=$(all_of "$program" | sed 's/(unsigned long)$//')
		assert_shares "$listing" sixty=60 thirty=30 ten=10
		assert_samples "$(total_samples <<<"$listing")" 2400..2420 1
	done
}

@test "PIE, fixed and static programs" { splits_truly pie fixed static static-pie; }
@test "programs from lld and mold" { splits_truly lld lld-fixed mold mold-fixed; }
@test "4K and 64K alignment" { splits_truly align-4k align-64k; }
@test "musl, dynamic and static" { splits_truly musl musl-static; }
@test "aliases, and symbols with no size" { splits_truly aliases unsized; }
@test "C++" { splits_truly c++; }
@test "a program with no build ID" { splits_truly no-build-id; }
@test "stripped programs with each kind of debug file, or none" { splits_truly "${STRIPPED[@]}"; }

@test "several executable segments" {
	assert_equal "$(readelf -lW "$WORK/programs/segments" | grep -c 'LOAD.* R E ')" 2
	splits_truly segments segments-lld
}

@test "Arm and Thumb side by side, in a 32-bit process on a 64-bit kernel" {
	splits_truly arm-and-thumb
	run -0 --separate-stderr report session -dn /work/arm-and-thumb
	assert_contains "$output" "$(printf %08x "0x$(address_of "$WORK/programs/arm-and-thumb" sixty)") "
	assert_equal "$(awk '$1 ~ /[13579bdf]$/ || $NF ~ /^\$/' <<<"$output")" ""
}

# Samples fall at random in so short a loop, so it takes 17,000 to hold them to 2 points.
@test "a PLT entry" {
	STRETCHES='' assert_shares "$(all_of plt --session-dir="$OUT/dense")" call_often=37.5 at_once@plt=50 at_once=12.5
}

@test "fork without exec" { STRETCHES=40 assert_shares "$(all_of fork)" in_child=60 in_parent=40; }
@test "threads" { STRETCHES=40 assert_shares "$(all_of threads)" in_child=60 in_parent=40; }

@test "plug-ins loaded in turn at one address" {
	assert_equal "$(sort -u "$OUT/plugin-addresses" | wc -l)" 1
	STRETCHES=20 assert_shares "$(all_of plugins)" in_first=75 in_second=25
}

@test "generated code takes its names from a map that has since gone, as plain text" {
	assert_shares "$(all_of jit)" jit_sixty=60 jit_thirty=30 '\\x1b[2J<jit>%s=10'
}

@test "generated code with no map is anonymous, and the report says why" {
	run -0 --separate-stderr all_of anon
	assert_shares "$output" 'symbols)=100'
	assert_contains "${lines[0]}" "anon (tgid:"
	assert_contains "$stderr" "no /tmp/perf-PID.map named it"
}

@test "the vDSO by symbol" {
	assert_shares "$(all_of vdso 'lib-image:[vdso]')" __kernel_clock_gettime=100
	run -0 --separate-stderr all_of vdso
	assert_share "$(samples_of __kernel_clock_gettime <<<"$output")" "$(total_samples <<<"$output")" 50..100 15
}

@test "the vDSO of a 32-bit process that has ended" {
	run -0 --separate-stderr all_of vdso32 'lib-image:[vdso32]'
	assert_share "$(samples_of __vdso_clock_gettime64 <<<"$output")" "$(total_samples <<<"$output")" 80..100 25
}

# others_agree IMAGE DEBUG_FILE LEAST
others_agree() {
	run -0 "$SOURCES/second-opinion" "$2" < <(report session -dgn -D none --merge=lib \
		--image-path="$DEBUG/usr/lib/debug" "lib-image:$1")
	assert_between "$output" "$3" 100000
}

@test "every sampled address of glibc and libstdc++ has the symbol and line that binutils or elfutils gives" {
	local id
	id=$(build_id_of "$OUT/root/lib/$ARM64/libc.so.6")
	others_agree "*/$ARM64/libc.so.6" "$DEBUG/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" 300
	others_agree 'libstdc++.so*' "$OUT/root/lib/$ARM64/libstdc++.so.6" 300
}

@test "the board and the host print the same reports" {
	diff "$OUT/summary.out" <(report session -f)
	diff "$OUT/details.out" <(report session -dgf)
	assert_between "$(wc -l <"$OUT/details.out")" 1000 100000
}
