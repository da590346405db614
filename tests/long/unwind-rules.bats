#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Rules read from Arm instructions, against the compiler's tables all over Debian's C library;
# and the unwinder against corrupt files.

load ../lib/common
load ../lib/programs
load ../lib/stacks

setup_file() {
	for tool in compare-rules table-memory find-installers; do
		cc -O2 -D_GNU_SOURCE -I"$TOP" -I"$TOP/userland/lib" -o "$WORK/$tool" \
			"$STACKS/$tool.c" "${OPROFILE_BUILD:-$TOP/build}/host/obj/libtools.a" \
			-ldw -lelf -lz -llzma -liberty
	done
}

# compare ARCH TRIPLE: sets compared, differing and unknown.
compare() {
	local root library
	root=$(debian_files "$1" libc6-dbg)
	library=$root/lib/$2/libc.so.6
	# Only with its symbols can objdump tell Thumb from ARM, and both from data.
	eu-unstrip -o "$WORK/whole.so" "$library" "$(build_id_path "$root" "$library")"
	read -r compared _ differing _ unknown _ by_sp _ < <("$2-objdump" -d "$WORK/whole.so" |
		perl -ne 'printf "%x\n", hex($1) + (length $2 == 4)
			if /^ *([0-9a-f]+):\t([0-9a-f]+)[^\t]*\t(?!\.|nop|udf)/' |
		"$WORK/compare-rules" "$library" "$root" 2>/dev/null)
	echo "# $1: $compared compared, $differing differing, $unknown unknown, $by_sp by sp" >&3
	assert_between "$compared" 200000 1000000
	assert_between "$unknown" 0 $((compared / 25))
	# Where the table goes by the frame pointer, sp is used only if no return can be reached.
	assert_between "$by_sp" 0 $((compared / 50))
}

# The rest is code that ends in abort(), and places where the table is an instruction late.
@test "on arm64 they agree at 99.99% of instructions" {
	compare arm64 "$ARM64"
	assert_between "$differing" 0 $((compared / 10000))
}

@test "on ARM and Thumb they agree at 99.9% of instructions" {
	compare armhf "$ARM"
	assert_between "$differing" 0 $((compared / 1000))
}

# compare_cross TRIPLE: at each instruction of that compiler's C library, but for MIPS's delay slots.
compare_cross() {
	local library=/usr/$1/lib/libc.so.6
	"$TOP/tests/rig/need-packages" long-other-architectures
	read -r compared _ differing _ unknown _ < <("$1-objdump" -d "$library" |
		SLOTS=${1/riscv*/} perl -ne 'next unless ($at, $name) = /^ *([0-9a-f]+):\t[^\t]*\t(\S+)/;
			print "$at\n" unless $is_slot || $name =~ /^(\.|nop|unimp)/;
			$is_slot = $ENV{SLOTS} && $name =~ /^(j|b(?!reak))/' |
		"$WORK/compare-rules" "$library" '' 2>/dev/null)
	echo "# $1: $compared compared, $differing differing, $unknown unknown" >&3
	assert_between "$compared" 50000 1000000
	assert_between "$unknown" 0 $((compared / 25))
	assert_between "$differing" 0 $((compared / 1000))
}

@test "on RISC-V they agree at 99.9% of instructions" { compare_cross riscv64-linux-gnu; }
@test "on MIPS32 they agree at 99.9% of instructions" { compare_cross mipsel-linux-gnu; }

# _Unwind_Resume() searches the stack in two calls. The next two overwrite its frame, and tell a debugger.
@test "on MIPS and RISC-V, libgcc's frame is given up only once it is being overwritten" {
	local triple library
	for triple in riscv64-linux-gnu mipsel-linux-gnu; do
		library=/usr/$triple/lib/libgcc_s.so.1
		assert_equal "$("$triple-objdump" -d "$library" | perl -ne 'next unless /<_Unwind_Resume@.*>:/../\t(ret|jr\tra)$/;
			printf "%x\n", hex($1) + ($2 eq "bal" ? 8 : 4) if /^ *([0-9a-f]+):.*\t(jal|bal)\t/' |
			"$WORK/find-installers" "$library" | xargs)" 'whole whole cut cut'
	done
}

@test "corrupt MIPS and RISC-V code does no harm" {
	local fuzzer
	for fuzzer in unwind stripped; do
		FUZZ_COMPILERS='mips-linux-gnu,-mips16,-msoft-float mipsel-linux-gnu riscv64-linux-gnu' \
			run -0 "$TOP/tests/fuzz/run" $fuzzer -seed="${OPROFILE_SEED:-1}" -runs="${FUZZ_RUNS:-10000}"
	done
}

@test "one rule of 20,000 is found without keeping the others, whichever linker laid them out" {
	seq 20000 | sed 's/.*/.globl f&; f&: .cfi_startproc; ret; .cfi_endproc/' >"$WORK/many.s"
	for linker in bfd gold; do
		"$ARM64-gcc" -shared -nostdlib -fuse-ld=$linker -Wl,--eh-frame-hdr -o "$WORK/many.so" "$WORK/many.s"
		last=$("$ARM64-nm" "$WORK/many.so" | awk '$3 == "f20000" { print $1 }')
		run -0 "$WORK/table-memory" "$WORK/many.so" "$last"
		# Under a byte for each.
		assert_between "$output" 1 20000
	done
}

@test "corrupt code, tables and stacks do no harm" {
	run -0 "$TOP/tests/fuzz/run" unwind -seed="${OPROFILE_SEED:-1}" -runs="${FUZZ_RUNS:-10000}"
}
