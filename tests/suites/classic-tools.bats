#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opgprof and opreport --xml, read back by gprof and xmllint.

load ../lib/common
load ../lib/programs
load ../lib/known

setup_file() { make_known_sessions; }

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# flat TRIPLE PROGRAM: "SAMPLES NAME" for each function that has any.
flat() { "$1-gprof" -b "$2" | awk '/Call graph/ { exit } $3 + 0 > 0 && $1 ~ /^[0-9]/ { print $3 + 0, $NF }' | xargs; }

xml() { known "$1" opreport --xml "${@:2}" >profile.xml && xmllint --noout profile.xml; }
value() { xmllint --xpath "string($1)" profile.xml; }
id_of() { value "//symboldata[@name='$1']/@id"; }

@test "gprof reads the split, on either word size and past its 16-bit bins" {
	local triple ten
	for triple in "$ARM64" "$ARM" x86_64-linux-gnu; do
		build "$triple" shares shares.c -Os
		# On x86, thirty's last byte and ten's first share one of gprof's bins.
		ten=0x$("$triple-nm" shares | awk '$3 == "ten" { print $1 }')
		printf 'event E 1000\nfile %s\nprogram\nat %s 200060\nat %x 37\nat %x 10\n' "$PWD/shares" \
			"$(address_of shares sixty 4)" $((ten - 1)) "$ten" | make_session session
		run -0 opgprof --session-dir=session shares
		assert_contains "$output" "Wrote 200107 samples"
		assert_equal "$(flat "$triple" shares)" "200060 sixty 37 thirty 10 ten"
	done
}

@test "gprof's calls are the samples in which a call was under way" {
	known plain opgprof known
	assert_equal "$(flat "$ARM64" "$WORK/known")" "600 hash 200 shade 50 parse 30 render"
	run -0 "$ARM64-gprof" -bq "$WORK/known"
	assert_contains "$(tr -s ' ' <<<"$output")" " 500/600 shade"
	assert_contains "$(tr -s ' ' <<<"$output")" " 100/600 parse"
}

@test "samples that gprof would charge to a neighbour are left out, and counted" {
	build "$ARM64" shares shares.c
	"$ARM64-objcopy" --redefine-sym thirty=thirty.isra.0 --redefine-sym ten=ten.constprop.0 shares
	"$ARM64-objcopy" -L thirty.isra.0 -L ten.constprop.0 shares
	printf 'event E 1000\nfile %s\nprogram\nat %s 60\nat %s 30\nat %s 10\n' "$PWD/shares" \
		"$(address_of shares sixty)" "$(address_of shares thirty.isra.0)" \
		"$(address_of shares ten.constprop.0)" | make_session session
	run -0 opgprof --session-dir=session
	assert_contains "$output" "30 samples (30.00%) are left out"
	assert_equal "$(flat "$ARM64" shares)" "60 sixty 10 ten.constprop.0"
	run -1 opgprof --session-dir="$WORK/plain" known
	assert_contains "$output" "there is none for /bin/known"
}

@test "XML has binaries, modules, symbols and details" {
	xml plain -dg --separate=kernel
	assert_equal "$(value '/profile/setup/eventsetup/@setupcount')" 1000000
	assert_equal "$(value '/profile/binary[@name="/bin/known"]/count')" 1000
	assert_equal "$(value "//binary/module[@name='/vmlinux']/symbol[@idref=$(id_of clear_page)]/count")" 120
	assert_equal "$(value "//binary/symbol[@idref=$(id_of hash)]/count")" 600
	assert_equal "$(value "//symbol[@idref=$(id_of hash)]/@detailhi")" 1
	assert_equal "$(value "//symboldetails[@id=$(id_of hash)]/detaildata[@line=$(line_of 'sink *= 31')]/count")" 400
	assert_equal "$(value "string-length(//bytes[@id=$(id_of hash)]) div 2")" \
		"$(value '//symboldata[@name="hash"]/@codelength')"
	xml plain -t 15 -e shade
	assert_equal "$(value 'count(//symbol)') $(value '//symboldata/@name')" "1 hash"
}

@test "XML with no symbol, which its schema forbids, is refused" {
	refuses "no sampled function passes" known plain opreport --xml -n -t 99.9
	refuses "no sampled function passes" known plain opreport --xml -n -i absent
}

@test "XML has callers and callees, classes, processes and threads" {
	local shade
	xml plain -c
	shade="/profile/binary/symbol[@idref=$(id_of shade)]"
	assert_equal "$(value "$shade/callers/symbol[@idref=$(id_of render)]/count")" 720
	assert_equal "$(value "$shade/callees/symbol[@self='true']/count")" 200
	xml events
	assert_equal "$(value "//symbol[@idref=$(id_of parse)]/count[@class=//class[@cpu=1 and @event=1]/@name]")" 3
	printf 'event E 1000\nfile %s /bin/known\nprogram\ntask 7 7 -1\n%s\ntask 7 8 -1\n%s\n' "$WORK/known" \
		"$(frames 'sink = 1' 5)" "$(frames 'sink = 1' 4)" | make_session "$WORK/plain" threads
	xml plain session:threads
	assert_equal "$(value '//process[@pid=7 and @name="/bin/known"]/count')" 9
	assert_equal "$(value '//process/thread[@tid=8]/module/symbol/count')" 4
}

@test "hostile names stay text in XML" {
	xml hostile -cg
	assert_equal "$(value '//symboldata[starts-with(@name, "<script")]/@name')" "$HOSTILE_SHOWN"
	assert_equal "$(value 'count(//script | //img)')" 0
	printf 'event E 1000\nanon 7\nprogram\nsymbol 100 20 a&b]]>\xef\xbf\xbe\xed\xa0\x80\nat 100 1\n' |
		make_session "$WORK/plain" odd
	xml plain session:odd
	assert_equal "$(value '//symboldata/@name')" 'a&b]]>\xef\xbf\xbe\xed\xa0\x80'
}
