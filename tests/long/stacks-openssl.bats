#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stacks through the assembly of Debian's libcrypto, on the x86 board.

load ../lib/common
load ../lib/programs
load ../lib/stacks

@test "stacks pass through AES_encrypt to main" {
	local tree folded
	tree=$(debian_files amd64 libssl-dev)
	mkdir -p "$PROGRAMS"
	x86_64-linux-gnu-gcc -O2 -idirafter "$tree/usr/include" -idirafter "$tree/usr/include/x86_64-linux-gnu" \
		-o "$PROGRAMS/encrypt" "$STACKS/encrypt.c" "$tree/usr/lib/x86_64-linux-gnu/libcrypto.so.3"
	boot x86 --tools --add "$PROGRAMS:work" --package libssl3 <<-'SCRIPT'
		sleep 3
		operf -g --timer-rate=10000 -d /out/aes ./encrypt
	SCRIPT
	folded=$(report aes --format=folded | grep -E '(AES_encrypt|libcrypto.so.3.) [0-9]+$')
	echo "$folded"
	assert_between "$(awk '/;main;AES_encrypt/ { sum += $NF } END { print sum + 0 }' <<<"$folded")" 500 1000000
	assert_lacks "$folded" 'no-tables];AES_encrypt'
}
