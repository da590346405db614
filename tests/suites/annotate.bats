#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opannotate and oparchive on the host, for arm64 and Thumb code that ran on a board.
# shellcheck disable=SC2154,SC1083

load ../lib/common
load ../lib/programs

setup_file() {
	local name
	cd "$WORK" || return
	mkdir -p programs src
	cp "$SOURCES"/{lines.c,spin.h} src/
	sed 's/$/\r/; s/costly/co\xfbteux, costly/' src/lines.c >src/dos.c
	{ echo '#line 1 "../../../../../../../../escape/lines.c"' && cat src/lines.c; } >src/escape.c
	for name in lines dos escape; do SOURCES=$WORK/src build "$ARM64" "programs/$name" "$name.c"; done
	SOURCES=$WORK/src build "$ARM" programs/thumb lines.c -mthumb -static
	SOURCES=$WORK/src build "$ARM" programs/arm lines.c -marm -static
	boot arm64 --add programs:/work <<-'SCRIPT'
		set -e
		opcontrol --start --event=CPU_CYCLES:50000:0:0:1 --session-dir=/out/session
		for program in lines dos escape thumb arm; do ./$program 30000000; done
		opcontrol --save=before
		./lines 10000000
		opcontrol --shutdown
		opcontrol --start --session-dir=/out/many
		awk 'BEGIN { while (i++ < 2000) words[i % 50] = sprintf("%x", i * i) }'
		opcontrol --shutdown
	SCRIPT
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# Some tests move the sources away.
teardown() { [[ -d $WORK/src ]] || mv "$BATS_TEST_TMPDIR/away" "$WORK/src"; }

with_files() { loudly "$1" --session-dir="$OUT/session" --root="${ROOT:-$OUT/root}" "${@:2}"; }
annotate() { with_files opannotate session:before "$@"; }

# samples_on WORD <ANNOTATION: those of the lines that hold WORD.
samples_on() { awk -v word="$1" '/^ *[0-9]+ / && index($0, word) { sum += $1 } END { print sum + 0 }'; }

# 30 million loops of two cycles are 1,200 periods.
assert_split() {
	local costly cheap
	costly=$(samples_on costly <<<"$1") cheap=$(samples_on cheap <<<"$1")
	assert_samples $((costly + cheap)) 1200 1
	assert_share "$costly" $((costly + cheap)) 75 2 1
}

# Marks each instruction with the source line that binutils gives its address.
with_their_lines() {
	local count share address text
	sed -n 's/^\( *[0-9].*\) : *\([0-9a-f]*\):.*/\1 \2/p' | while read -r count share address; do
		text=$("$1-addr2line" -e "$WORK/programs/$2" "$address" | sed 's/.*://; s/ .*//')
		echo "$count $share $(sed -n "${text}p" "$WORK/src/lines.c")"
	done
}

# Marks each instruction with the source line above it.
with_line_above() { awk '/^ *[0-9]+ / { print $1, $2, line } /SPIN|^ *:[{}]/ { line = $0 }'; }

@test "source lines split 75/25, for arm64 and Thumb" {
	local program
	for program in lines thumb; do
		run -0 --separate-stderr annotate --source -t 10 "/work/$program"
		assert_split "$output"
		assert_contains "$output" " * Total samples for file : \"$WORK/src/lines.c\""
		assert_contains "$output" $'\n               :static APART void work'
		grep -E '^.{15}:\{ /\* work total: +[0-9]+ (99|100)\.[0-9]+ \*/$' <<<"$output"
	done
}

@test "instructions split 75/25, for arm64 and Thumb" {
	assert_split "$(annotate --assembly -i work /work/lines | with_their_lines "$ARM64" lines)"
	assert_split "$(annotate --assembly -i work /work/thumb | with_their_lines "$ARM" thumb)"
}

@test "instructions among their source split 75/25" {
	assert_split "$(annotate -sa -i work /work/lines | with_line_above)"
	assert_split "$(annotate -sa -i work /work/thumb | with_line_above)"
}

@test "a stripped program with a debug file disassembles as the whole one does" {
	local pair program
	for pair in "lines $ARM64" "thumb $ARM" "arm $ARM"; do
		program=${pair% *}
		mkdir -p root/work
		"${pair#* }-strip" -o "root/work/$program" "$WORK/programs/$program"
		"${pair#* }-objcopy" --only-keep-debug "$WORK/programs/$program" "root/work/$program.debug"
		ROOT=root annotate -sa -i work "/work/$program" >stripped
		annotate -sa -i work "/work/$program" >whole
		grep -q '<work+0x' stripped
		diff <(sed '/Command line/d; s/\s\+/ /g' whole) <(sed '/Command line/d; s/\s\+/ /g' stripped)
	done
}

@test "with no symbols at all, the sampled stretches are disassembled" {
	local pair program
	instructions() { awk '/^ *[0-9]+ / && $2 > 1 { print $1, $4, $5 }'; }
	for pair in "lines $ARM64" "thumb $ARM"; do
		program=${pair% *}
		mkdir -p root/work
		"${pair#* }-strip" -o "root/work/$program" "$WORK/programs/$program"
		run -0 --separate-stderr with_files opannotate session:before -a -R root "/work/$program"
		assert_contains "$output" "(no symbols) total:"
		assert_between "$(instructions <<<"$output" | wc -l)" 2 4
		assert_equal "$(instructions <<<"$output")" "$(annotate -a "/work/$program" | instructions)"
	done
}

@test "one run of objdump takes many routines of a stripped file, and gives each its own code" {
	printf '#!/bin/sh\necho >>runs\nexec %s "$@"\n' "$ARM64-objdump" >counted && chmod +x counted
	opannotate -a --session-dir="$OUT/many" -R "$OUT/root" --objdump=./counted lib-image:busybox >listing
	assert_between "$(grep -c '(no symbols) total:' listing)" 10 256
	assert_equal "$(wc -l <runs)" 1
	mnemonics() { sed -nE 's/^(.*[: ])?([0-9a-f]+):\t([a-z0-9.]+).*/\2 \3/p' | sort -u; }
	mnemonics <listing >got
	assert_between "$(wc -l <got)" 100 100000
	assert_equal "$("$ARM64-objdump" -dz --no-show-raw-insn "$OUT/root/bin/busybox" | mnemonics | comm -13 - got)" ''
}

@test "a source with CRLF and Latin-1 keeps its bytes and line numbers" {
	annotate --source --output-dir=out /work/dos
	assert_split "$(<"out$WORK/src/dos.c")"
	head -n "$(wc -l <"$WORK/src/dos.c")" "out$WORK/src/dos.c" |
		LC_ALL=C sed 's/^.\{15\}://; s| /\* [a-z]* total: [^/]*/||' | cmp - "$WORK/src/dos.c"
}

@test "the old guides' spelling works on a tree that has moved" {
	mv "$WORK/src" away
	annotate --source away/ --output-dir=annotated "$WORK/programs/lines"
	assert_split "$(<"annotated$WORK/src/lines.c")"
	assert_split "$(annotate -s -d away -b "$WORK/src" /work/lines)"
	run --separate-stderr annotate -s -d . -b "$WORK/src" /work/lines
	assert_contains "$stderr" "the source $WORK/src/lines.c could not be found"
}

@test "output stays under the output directory, and replaces only annotations" {
	mkdir -p a/b outside
	annotate -s -d "$WORK/src" -o a/b/out /work/escape
	annotate -s -d "$WORK/src" -o a/b/out /work/escape
	assert_equal "$(find . -type f -name '*.c')" ./a/b/out/escape/lines.c
	echo mine >a/b/out/escape/lines.c
	run -1 annotate -s -d "$WORK/src" -o a/b/out /work/escape
	assert_contains "$output" "is in the way"
	assert_equal "$(<a/b/out/escape/lines.c)" mine
	rm -r a/b/out/escape && ln -s "$PWD/outside" a/b/out/escape
	run -1 annotate -s -d "$WORK/src" -o a/b/out /work/escape
	assert_equal "$(ls outside)" ""
}

@test "files and functions can be chosen" {
	# The daemon is sampled too, at times, so the pattern must fit none of its sources.
	assert_equal "$(annotate -s --include-file='do?.c' | grep 'Total samples')" \
		" * Total samples for file : \"$WORK/src/dos.c\""
	run -0 annotate -s --exclude-file=dos.c
	assert_contains "$output" src/lines.c
	assert_lacks "$output" src/dos.c
	assert_equal "$(annotate -s -t 50 | grep 'Total samples')" " * Total samples for file : \"$WORK/src/lines.c\""
	assert_equal "$(annotate -a -t 10 | grep -c ' total: ')" 5
	assert_contains "$(annotate -a --objdump-params='--show-raw-insn -l' /work/lines)" "d65f03c0"
}

@test "a missing objdump is named, and any toolchain's is found" {
	mkdir bin && ln -s "$(command -v opannotate)" bin/
	PATH=$PWD/bin run -1 annotate -a /work/thumb
	assert_contains "$output" "no objdump for arm was found: install arm-linux-gnueabihf-objdump"
	ln -s "$(command -v "$ARM-objdump")" bin/arm-poky-linux-gnueabi-objdump
	PATH=$PWD/bin run -0 annotate -a /work/thumb
	assert_contains "$output" "work total:"
}

@test "on a terminal, slow work shows progress, and a source cannot act" {
	printf '#!/bin/sh\nsleep 1.1\nexec %s "$@"\n' "$ARM64-objdump" >slow && chmod +x slow
	run -0 script -qec "opannotate --session-dir='$OUT/session' -R '$OUT/root' session:before \
		-sa -i work --objdump=./slow /work/lines /work/dos" /dev/null
	assert_contains "$output" $'Disassembling:  50%\r'
	assert_contains "$output" 'co\xfbteux'
}

@test "what cannot be annotated is refused with the cause" {
	refuses "give --source, --assembly or both" annotate
	refuses "cannot be combined with --assembly" annotate -a -o out
	refuses "--base-dirs needs --search-dirs" annotate -s -b /src
	refuses "the source directory typo/ does not exist" annotate -s typo/
	mkdir -p root/work && "$ARM64-strip" -g -o root/work/lines "$WORK/programs/lines"
	ROOT=root run -1 annotate -s /work/lines
	assert_contains "$output" "no debug information available"
}

@test "an archive gives the same reports with nothing else at hand" {
	local command
	mkdir -p root/work && "$ARM64-strip" -o root/work/lines "$WORK/programs/lines"
	"$ARM64-objcopy" --only-keep-debug "$WORK/programs/lines" "$(build_id_path root root/work/lines)"
	ROOT=root with_files oparchive -o first session:before /work/lines
	assert_equal "$(stat -c %a first)" 700
	for command in "opreport -dgf" "opannotate -s" "opannotate -sa"; do
		# shellcheck disable=SC2086
		ROOT=root with_files $command session:before /work/lines
	done >direct
	mv first moved && rm -r root && mv "$WORK/src" away
	for command in "opreport -dgf" "opannotate -s" "opannotate -sa"; do $command archive:moved; done >archived
	assert_contains "$(<archived)" costly
	diff <(grep -vE '^ \* (Command|$)' direct) <(grep -vE '^ \* (Command|Read from|$)' archived)
}

@test "an archive keeps sessions apart, can leave sources out, and overwrites nothing" {
	with_files oparchive -o both --no-sources session:before,current
	[[ ! -e both/sources ]]
	assert_contains "$(opreport -l archive:both /work/lines { session:before } { })" "diff %"
	assert_samples "$(opreport -l archive:both | samples_of work)" 400 1
	assert_contains "$(with_files oparchive --list-files)" "$OUT/root/work/lines"
	refuses "both is not empty" with_files oparchive -o both
	refuses "is not empty" with_files oparchive -o "$OUT/session"
	echo "oprofile archive 2" >both/format
	refuses "was written by a newer oparchive" opreport archive:both
}
