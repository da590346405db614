#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Files and toolchains that differ from the usual, and files that change while they are read.

load ../lib/common
load ../lib/programs

PPC64=powerpc64-linux-gnu

setup_file() {
	cc -D_GNU_SOURCE -I"$TOP" -I"$TOP/userland/lib" -o "$WORK/step" "$TOP/tests/stacks/step.c" \
		"${OPROFILE_BUILD:-$TOP/build}/host/obj/libtools.a" -ldw -lelf -lz -llzma -liberty
	x86_64-linux-gnu-gcc -shared -nostdlib -Wa,--noexecstack -o "$WORK/realigned.so" \
		"$TOP/tests/stacks/realigned.S"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

frame() { address_of "$WORK/realigned.so" "$1"; }

@test "a frame's top may be a loaded value plus a constant" {
	run -0 "$WORK/step" "$WORK/realigned.so" < <(for name in loaded indexed lowered twice; do
		frame "$name"
	done)
	# The last rule is passed over, for what holds on any first instruction.
	assert_equal "${lines[*]}" "1120 1128 1118 1008"
}

@test "no rule is believed up to the end of a signal's return, though a function starts there" {
	x86_64-linux-gnu-gcc -shared -nostdlib -Wa,--noexecstack -o restorer.so -x assembler - <<-'CODE'
		restorer: mov $15, %rax
		syscall
		neighbour: .cfi_startproc; nop; ret; .cfi_endproc
	CODE
	run -0 "$WORK/step" "$PWD/restorer.so" < <(for offset in 0 7 9 10; do
		address_of restorer.so restorer $offset
	done)
	assert_equal "${lines[*]}" "cut cut cut 1008"
}

@test "the unwinder outlives a file that is rewritten, and believes only what it read before" {
	local change
	for change in ': >library' 'cp /bin/true library' 'cp -p other library'; do
		cp -p "$WORK/realigned.so" library
		sed 's/\x77\x28\x06/\x77\x30\x06/' library >other
		touch -r library other
		# Longer than a tick of the clock that stamps files.
		sleep 0.02
		run -0 "$WORK/step" "$PWD/library" <<-COMMANDS
			$(frame loaded)
			!$change
			$(frame lowered)
			$(frame loaded)
		COMMANDS
		assert_equal "${lines[*]}" "1120 no-file 1120"
	done
}

@test "a report whose program is rewritten says so, and one whose program is replaced goes on" {
	local change expected status
	build "$ARM64" original shares.c
	shares_script original "$PWD/program" | make_session session
	mkfifo report errors
	while read -r expected change; do
		cp original program
		opreport --session-dir=session -lg -o report 2>errors &
		# Its first line comes after loading. Then it waits for a reader, before it reads lines.
		{ read -r && eval "$change" && cat report >rows && cat >messages; } <errors
		status=0
		wait $! || status=$?
		assert_equal "$status" "$expected"
		if ((expected)); then
			assert_contains "$(<messages)" "program changed while it was being read"
		else
			assert_contains "$(<rows)" shares.c:
		fi
	done <<-'CHANGES'
		1 : >program
		1 cp /bin/true program
		0 cp /bin/true new && mv new program
	CHANGES
}

@test "PowerPC's function descriptors lead to names, also through a debug file" {
	local kind file text
	cpp -P "$SOURCES/descriptors.S" | "$PPC64-as" -a64 -o descriptors.o
	for kind in -shared '-e first'; do
		# shellcheck disable=SC2086
		"$PPC64-ld" $kind --build-id -o whole descriptors.o
		"$PPC64-objcopy" --only-keep-debug whole stripped.debug
		"$PPC64-objcopy" --strip-all whole stripped
		text=0x$(readelf -SW whole | sed -n 's/.* \.text  *PROGBITS  *\([0-9a-f]*\) .*/\1/p')
		for file in whole stripped; do
			printf 'event E 1000\nfile %s\nprogram\nat %x 7\nat %x 3\n' "$PWD/$file" \
				$((text + 12)) $((text + 16)) | make_session session
			assert_equal "$(symbols "$PWD/session" | awk '{ print $1, $3 }' | xargs)" \
				"7 first 3 second"
		done
	done
}

@test "the demangler builds where its header is at the top of the include path" {
	mkdir include
	ln -s /usr/include/* include/
	rm include/libiberty
	ln -sf /usr/include/libiberty/* include/
	run -0 cc -fsyntax-only -Werror -D_GNU_SOURCE -I"$TOP" -I"$TOP/userland/lib" -nostdinc \
		-isystem "$(cc -print-file-name=include)" -isystem include \
		-isystem "include/$(cc -print-multiarch)" "$TOP/userland/lib/symbols/demangle.c"
}
