#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Finding and reading ELF files, with samples placed at known addresses.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/programs

setup_file() {
	cd "$WORK" || return
	build "$ARM64" demo shares.c -rdynamic
	build "$ARM64" hidden shares.c
	build "$ARM64" rebuilt shares.c -Dsixty=impostor
	build "$ARM64" libgood.so shares.c -shared -fPIC -Dten=good
	"$ARM64-objcopy" --only-keep-debug hidden hidden.debug
	"$ARM64-strip" -o hidden.stripped hidden
	shares_script demo /opt/app/demo | make_session exported
	{
		shares_script hidden /opt/app/demo
		echo "file libgood.so $WORK/libgood.so"
		echo "at $(address_of libgood.so good) 100"
	} | make_session session
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p root/opt/app "root$WORK" elsewhere/deep
	cp "$WORK/libgood.so" "root$WORK/"
	cp "$WORK/hidden.stripped" root/opt/app/demo
}

run_report() { run -0 --separate-stderr report "${SESSION:-$WORK/session}" -n "$@"; }

# names_all ARG...: the program's three functions have their counts, with no warning.
names_all() {
	run_report -l "$@"
	assert_equal "$stderr" ""
	assert_equal "$(grep -v good <<<"$output" | awk '{ print $1, $NF }' | xargs)" "60 sixty 30 thirty 10 ten"
}

has_lines() {
	names_all -g "$@"
	assert_contains "$output" "shares.c:16 "
}

# names_none WARNING: the program is unnamed for that reason, and the library is whole.
names_none() {
	run_report -l --root=root
	assert_contains "$stderr" "$1"
	assert_contains "$stderr" "/opt/app/demo"
	assert_equal "$(samples_of good <<<"$output")" 100
	assert_equal "$(samples_of 'symbols)' <<<"$output")" 100
}

@test "a stripped file gives no name, but a reason and raw offsets" {
	names_none "it is stripped, and no debug file was found"
	run_report -d --root=root
	assert_contains "$output" "  $(printf %08x "0x$(address_of "$WORK/hidden" sixty 4)") 60 "
}

@test "a missing file is named" {
	rm root/opt/app/demo
	names_none "warning: /opt/app/demo could not be found."
}

@test "a build-ID tree serves under --root and --image-path, even without the program" {
	cp "$WORK/hidden.debug" "$(build_id_path root "$WORK/hidden")"
	has_lines --root=root
	mv root/usr elsewhere/
	has_lines --root=root --image-path=elsewhere
	rm root/opt/app/demo
	has_lines --root=root --image-path=elsewhere
}

@test "a debug link is followed to each of its usual places" {
	local place
	cp "$WORK/hidden.debug" odd-name.dbg
	"$ARM64-objcopy" --add-gnu-debuglink=odd-name.dbg root/opt/app/demo
	for place in root/opt/app root/opt/app/.debug root/usr/lib/debug/opt/app elsewhere/deep; do
		mkdir -p "$place" && cp odd-name.dbg "$place/"
		has_lines --root=root --image-path=elsewhere
		rm "$place/odd-name.dbg"
	done
}

@test "an unstripped copy under --image-path names a stripped program" {
	cp "$WORK/rebuilt" elsewhere/demo
	cp "$WORK/hidden" elsewhere/deep/demo
	has_lines --root=root --image-path=elsewhere
}

@test "MiniDebugInfo" {
	"$ARM64-objcopy" -S --keep-symbol={sixty,thirty,ten} "$WORK/hidden.debug" mini
	xz mini
	"$ARM64-objcopy" --add-section .gnu_debugdata=mini.xz root/opt/app/demo
	names_all --root=root
}

@test "compressed debug sections" {
	local kind
	for kind in zlib zlib-gnu; do
		"$ARM64-objcopy" --compress-debug-sections=$kind "$WORK/hidden" root/opt/app/demo
		has_lines --root=root
	done
}

@test "zstd sections give lines, or a warning where libelf cannot read them" {
	"$ARM64-objcopy" --compress-debug-sections=zstd "$WORK/hidden" root/opt/app/demo
	run_report -lg --root=root
	assert_equal "$(samples_of sixty <<<"$output")" 60
	[[ $output == *shares.c:16*sixty* ]] || assert_contains "$stderr" "demo cannot be read"
}

@test "debug information that dwz shared between files" {
	cp "$WORK/hidden.debug" one && cp "$WORK/hidden.debug" two
	mkdir -p root/usr/lib/debug/.dwz
	dwz -m root/usr/lib/debug/.dwz/common -M /usr/lib/debug/.dwz/common one two
	cp one "$(build_id_path root "$WORK/hidden")"
	has_lines --root=root
	rm root/usr/lib/debug/.dwz/common
	run_report -lg --root=root
	assert_contains "$stderr" ".dwz/common, which the debug information of /opt/app/demo needs"
}

@test ".dynsym alone, with and without section headers" {
	"$ARM64-strip" -o root/opt/app/demo "$WORK/demo"
	SESSION=$WORK/exported names_all --root=root
	drop_section_headers root/opt/app/demo
	SESSION=$WORK/exported names_all --root=root
}

@test "an absolute link in a sysroot stays inside it" {
	mv root/opt/app root/real && ln -s /real root/opt/app
	cp "$WORK/hidden" root/real/demo
	names_all --root=root
}

@test "--verbose lists the paths tried" {
	run_report -l --root=root --verbose
	assert_contains "$stderr" "tried root/opt/app/demo: found"
	assert_contains "$stderr" "tried $(build_id_path root "$WORK/hidden"): No such file"
}

@test "a rebuilt program, or its debug file, is refused by name" {
	"$ARM64-objcopy" --only-keep-debug "$WORK/rebuilt" root/opt/app/demo.debug
	names_none "root/opt/app/demo.debug does not match"
	rm root/opt/app/demo.debug
	cp "$WORK/rebuilt" root/opt/app/demo
	names_none "root/opt/app/demo does not match the demo that was profiled, and is not used"
}

@test "so is a rebuilt program on the command line" {
	cp "$WORK/rebuilt" demo && cp demo elsewhere/
	run_report -l ./demo
	assert_contains "$stderr" "$(pwd -P)/demo does not match"
	refuses "elsewhere/demo is not the build that was profiled" opreport --session-dir="$WORK/session" elsewhere/demo
}

@test "a FIFO, a directory, an empty file or text in a program's place costs only that image" {
	rm root/opt/app/demo && mkfifo root/opt/app/demo
	names_none "not a regular file"
	rm root/opt/app/demo && mkdir root/opt/app/demo
	names_none "not a regular file"
	rmdir root/opt/app/demo && : >root/opt/app/demo
	names_none "it is empty"
	echo text >root/opt/app/demo
	names_none "not an ELF file"
}

@test "a truncated file costs only that image" {
	local size
	for size in 10 63 500 3000 $(($(stat -c %s "$WORK/hidden") - 1)); do
		head -c "$size" "$WORK/hidden" >root/opt/app/demo
		names_none "truncated"
	done
}

@test "a corrupt file never costs the rest of the report" {
	local size at
	size=$(stat -c %s "$WORK/hidden")
	# The headers at the start; the debug information, symbols and section table at the end.
	for at in $(seq 0 16 640) $(seq $((size - 7000)) 89 $((size - 8))); do
		cp "$WORK/hidden" root/opt/app/demo
		printf '\377\376\177\377\375\377\177\377' |
			dd of=root/opt/app/demo bs=1 seek="$at" conv=notrunc status=none
		run_report -dg --root=root
		assert_contains "$output" good
		[[ $output != *"(no symbols)"* ]] || assert_contains "$stderr" /opt/app/demo
	done
}

# name_at FILE ADDRESS...: the name that each address gets.
name_at() {
	local address count=99
	{
		printf 'event CPU_CYCLES 1\nfile %s\n' "$PWD/$1"
		for address in "${@:2}"; do echo "at $address $((count--))"; done
	} | make_session placed
	report "$PWD/placed" -dn 2>/dev/null |
		awk '/^[0-9a-f]/ { name = $NF } /^ / { print $2, name }' | sort -rn | cut -d' ' -f2 | xargs
}

@test "aliases, labels and symbols with no size are chosen one way, by every linker" {
	local linker piece addresses
	for linker in bfd lld mold; do
		link_with "$linker" "$ARM64" labels.so labels.S -shared -nostdlib
		addresses=()
		for piece in {0..8}; do addresses+=("$(address_of labels.so first_piece $((piece * 16 + 4)))"); done
		assert_equal "$(name_at labels.so "${addresses[@]}")" \
			"alias symbols) unsized outer outer inner outer with_data with_data"
	done
}

@test "a stripped function is not given to the export before it" {
	build "$ARM64" lib.so shares.c -shared -fPIC -DTHIRTY='__attribute__((visibility("hidden")))'
	local addresses=("$(address_of lib.so sixty)" "$(address_of lib.so thirty)" "$(address_of lib.so ten)")
	"$ARM64-strip" lib.so
	assert_equal "$(name_at lib.so "${addresses[@]}")" "sixty symbols) ten"
}

# The truth is the target of each call in main, which calls these in this order.
@test "PLT entries are name@plt, for each linker and architecture" {
	local target triple linker calls
	for target in "$ARM64" "$ARM64 -mbranch-protection=standard -Wl,-z,now" "$ARM -marm" "$ARM -mthumb" \
		x86_64-linux-gnu "x86_64-linux-gnu -fcf-protection -Wl,-z,ibtplt"; do
		triple=${target%% *}
		for linker in bfd lld mold; do
			[[ $linker-$target != lld-*ibtplt ]] || target=${target/ibtplt/force-ibt}
			[[ $linker != mold ]] || target=${target/force-ibt/ibtplt}
			# shellcheck disable=SC2086
			link_with "$linker" "$triple" lib.so shares.c -shared -fPIC -O0 ${target#"$triple"}
			mapfile -t calls < <("$triple-objdump" --disassemble=main --no-show-raw-insn lib.so |
				awk '$2 ~ /^(bl|blx|call)$/ { print $3 }')
			echo "$linker $target"
			assert_equal "$(name_at lib.so "${calls[@]}")" "strtoul@plt sixty@plt thirty@plt ten@plt"
		done
	done
}

@test "C++ names are demangled as asked" {
	local mangled
	"$ARM64-g++" -O2 -g -o classes "$SOURCES/classes.cc"
	mangled=$(readelf -sW classes | awk '$8 ~ /^_ZN4shop.*5count/ { print $8; exit }')
	name_at classes "$(address_of classes "$mangled")"
	assert_contains "$(opreport -l --session-dir=placed)" " $(c++filt "$mangled")"
	assert_contains "$(opreport -l --session-dir=placed -D none)" " $mangled"
	assert_contains "$(opreport -l --session-dir=placed -D smart)" \
		" shop::Shelf<string>::count(vector<string> const&, int)"
}

@test "files of other architectures, word sizes and byte orders read like the others" {
	local target
	for target in aarch64_be-linux-gnu mips-linux-gnu riscv64-linux-gnu powerpc-linux-gnu i686-linux-gnu; do
		clang --target=$target -O2 -g -shared -fPIC -nostdlib -fuse-ld=lld -mno-relax -w -Wl,--build-id \
			-nostdinc -Dstrtoul=atol -I"$SOURCES" -o root/opt/app/demo -xc - \
			< <(printf '#line 1 "shares.c"\n' && sed 's/#include <stdlib.h>/#define NULL 0/' "$SOURCES/shares.c")
		shares_script root/opt/app/demo /opt/app/demo | make_session foreign
		SESSION=$PWD/foreign has_lines --root=root
	done
}

@test "a function that opens with no-ops for a tracer has its own first line" {
	build "$ARM64" root/opt/app/demo shares.c -fpatchable-function-entry=2
	shares_script root/opt/app/demo /opt/app/demo | make_session patched
	SESSION=$PWD/patched has_lines --root=root
	assert_equal "$(awk '{ print $3 }' <<<"$output" | xargs)" "shares.c:16 shares.c:21 shares.c:26"
}

@test "a boot image given as --vmlinux is recognised" {
	{ head -c 36 /dev/zero && printf '\030\050\157\001' && head -c 99 /dev/zero; } >zImage
	{ printf '\047\005\031\126' && head -c 99 /dev/zero; } >uImage
	refuses "zImage is a zImage, which has no symbols: give the ELF file named vmlinux" opreport --vmlinux=zImage
	refuses "uImage is a uImage" opreport --vmlinux=uImage
	refuses "has no kernel symbols" opreport --vmlinux="$WORK/demo"
}
