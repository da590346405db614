#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Code with no name, several names or no lines, with samples placed at known addresses.
# shellcheck disable=SC2154,SC1083

load ../lib/common
load ../lib/programs

# stripped_script FILE [SCALE]: main calls the three functions of shares.c, built as FILE.
stripped_script() {
	local name
	printf '%s\n' 'depth 8' 'event CPU_CYCLES 100000' "file $1 /opt/app" program
	for name in sixty=600 thirty=300 ten=100; do
		echo "call $(address_of "$1" main 8)"
		echo "at $(address_of "$1" "${name%=*}" 4) $((${name#*=} * ${2:-1}))"
	done
}

setup_file() {
	cd "$WORK" && mkdir -p root/opt served other || return
	build "$ARM64" served/app shares.c
	build "$ARM64" rebuilt shares.c -falign-functions=256
	"$ARM64-strip" -o root/opt/app served/app
	"$ARM64-strip" -o other/app rebuilt
	stripped_script served/app | make_session session
	stripped_script served/app 2 | make_session session slower
	stripped_script rebuilt | make_session session rebuilt
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	SIXTY="(no symbols)+0x$(address_of "$WORK/served/app" sixty)"
	MAIN="(no symbols)+0x$(address_of "$WORK/served/app" main)"
}

teardown() { [[ ! ${SERVER:-} ]] || kill "$SERVER"; }

stripped() { report "$WORK/session" --root="$WORK/root" "$@"; }
rows() { stripped -ln "$@" 2>/dev/null | tr -s ' '; }

@test "the flat list has one row for unnamed code, unless asked" {
	assert_equal "$(rows)" '1000 100.000 (no symbols)'
	assert_equal "$(rows --split-unnamed | cut -d' ' -f1 | xargs)" '600 300 100'
	assert_equal "$(rows --split-unnamed | head -n 1)" "600 60.0000 $SIXTY"
}

@test "call graphs and exports tell unnamed functions apart" {
	assert_contains "$(stripped --format=folded)" "app;$MAIN [app];$SIXTY [app] 600"
	assert_contains "$(stripped --format=callgrind)" "$SIXTY [app]"
	assert_contains "$(stripped --tree)" "$SIXTY"
	assert_equal "$(stripped --format=folded --split-unnamed=no)" 'app;(no symbols) [app] 1000'
}

@test "an unnamed function can be named, and (no symbols) still means them all" {
	assert_equal "$(rows -i "$SIXTY" | cut -d' ' -f1)" 600
	assert_equal "$(rows -e "$SIXTY" | total_samples)" 400
	assert_equal "$(rows --split-unnamed -i '(no symbols)' | total_samples)" 1000
	assert_contains "$(stripped --callers="$SIXTY")" "$MAIN"
	run -0 opannotate -a -i "$SIXTY" --session-dir="$WORK/session" --root="$WORK/root"
	assert_contains "$output" "$SIXTY total:    600"
}

@test "unnamed functions are compared within one build, and as one across builds" {
	assert_contains "$(stripped --diff --split-unnamed { } { session:slower })" "$SIXTY"
	assert_lacks "$(stripped --diff --split-unnamed -p "$WORK/other" { } { session:rebuilt })" ')+0x'
}

@test "files are fetched from debuginfod when, and only when, DEBUGINFOD_URLS is set" {
	local port
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	DEBUGINFOD_URLS='' debuginfod -v -p "$port" -d :memory: -F "$WORK/served" >log 2>&1 3>&- &
	SERVER=$!
	export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
	for _ in {1..100}; do
		DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$(mktemp -d -p .) \
			debuginfod-find debuginfo "$WORK/served/app" >/dev/null 2>&1 && break
		sleep 0.3
	done
	assert_equal "$(DEBUGINFOD_URLS='' rows)" '1000 100.000 (no symbols)'
	[[ ! -e cache ]]
	export DEBUGINFOD_URLS=http://127.0.0.1:$port
	assert_equal "$(rows -g | head -n 1)" '600 60.0000 shares.c:16 sixty'
	assert_equal "$(rows --root=. | head -n 1)" '600 60.0000 sixty'
}

@test "a file over debuginfod's size limit does not end the fetching of others" {
	local port file
	cp "$WORK/rebuilt" large && head -c 2M /dev/zero >>large
	for file in large "$WORK/served/app"; do
		install -D "$file" "site/buildid/$(build_id_of "$file")/executable"
	done
	mkfifo announced
	python3 -um http.server --bind 127.0.0.1 --directory site 0 >announced 2>log 3>&- &
	SERVER=$!
	read -r _ _ _ _ _ port _ <announced
	{ shares_script large /opt/large && shares_script "$WORK/served/app" /opt/small; } | make_session session
	DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1 DEBUGINFOD_URLS=http://127.0.0.1:$port \
		DEBUGINFOD_MAXSIZE=1000000 run -0 --separate-stderr report "$PWD/session" -ln
	assert_contains "$stderr" "over DEBUGINFOD_MAXSIZE"
	assert_equal "$(awk '$1 >= 60 { print $1, $3, $NF }' <<<"$output")" $'100 large symbols)\n60 small sixty'
}

# one_function FILE FUNCTION [OFFSET]: a session of 50 samples there.
one_function() {
	printf '%s\n' 'event CPU_CYCLES 100000' "file $1 $PWD/$1" program "at $(address_of "$@") 50" |
		make_session session
}

@test "folded functions are said to be, and either name selects them" {
	printf 'int %s(int n) { return n * n + 7; }\n' mix_audio mix_video >twins.c
	echo 'int main(int n) { return mix_video(n) + mix_audio(n); }' >>twins.c
	SOURCES=. link_with lld "$ARM64" twins twins.c -O1 -fno-inline -ffunction-sections -Wl,--icf=all
	one_function twins mix_video
	assert_contains "$(warnings "$PWD/session")" 'mix_audio (100.00%) shares its code with mix_video'
	assert_equal "$(symbols "$PWD/session" -i mix_video | total_samples)" 50
}

@test "an author's aliases are no cause for a warning" {
	build "$ARM64" aliases shares.c -Wl,--defsym=__libc_sixty=sixty
	one_function aliases sixty
	assert_equal "$(warnings "$PWD/session")" ''
	echo 'void free(void *p) {} void cfree(void *p) __attribute__((alias("free")));' >libc.c
	SOURCES=. build "$ARM64" libc.so.6 libc.c -shared -nostdlib
	rm -r session && one_function libc.so.6 free
	assert_equal "$(warnings "$PWD/session")" ''
}

@test "code that the linker discarded hides no lines" {
	printf '%s\n' 'void unused(void) { __asm__(".rept 3000; nop; .endr"); }' 'int main(void) { return 0; }' >dead.c
	SOURCES=. build "$ARM64" dead dead.c -ffunction-sections -Wl,--gc-sections
	one_function dead main
	assert_contains "$(report "$PWD/session" -dgn | tail -n 1)" dead.c:2
}

@test "split debug information that cannot be read is reported" {
	build "$ARM64" split shares.c -gsplit-dwarf
	one_function split sixty 4
	assert_lacks "$(report "$PWD/session" --format=folded 2>&1)" 'split debug'
	rm ./*.dwo
	assert_contains "$(report "$PWD/session" --format=folded 2>&1)" "split debug information of $PWD/split was not found"
}

@test "a stripped Go program has names and lines" {
	local arch
	for arch in arm64 arm amd64; do
		build_go "$arch" go -ldflags='-B 0x0123456789abcdef'
		eu-strip -o stripped go
		rm -rf session && one_function go main.middle
		mv stripped go
		assert_equal "$(symbols "$PWD/session" -g | tr -s ' ')" '50 100.000 chain.go:17 main.middle'
	done
}

@test "so has one of Go 1.26 whose text also holds C, position-independent or not" {
	local triple linking
	echo 'int in_c(int n) { return n * n; }' >c_part.c
	for triple in "$ARM64" "$ARM"; do
		for linking in -no-pie -pie; do
			"$triple-gcc" "$linking" -DIN_MODULE -o go c_part.c "$TOP/tests/fuzz/go_table.S"
			rm -rf session && one_function go main
			"$triple-strip" go
			assert_equal "$(symbols "$PWD/session" | tr -s ' ')" '50 100.000 main.main'
		done
	done
}

@test "a C++ name of over a thousand bytes is demangled" {
	local name
	{
		echo 'template <int> struct one_stage_of_many; template <class...> __attribute__((noipa)) void pipeline() {}'
		echo "int main() { pipeline<$(seq -s, -f 'one_stage_of_many<%g>' 150)>(); }"
	} >long.cc
	"$ARM64-g++" -O2 -o long long.cc
	name=$(nm long | grep -o '_Z8pipeline.*')
	assert_between "${#name}" 1100 16384
	one_function long "$name"
	assert_contains "$(symbols "$PWD/session")" 'one_stage_of_many<149>, one_stage_of_many<150>'
}
