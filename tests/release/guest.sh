# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the board's half of each release's test begins with.
set -e
# The releases have no budget to turn off.
export RECORD_RATE=

# Exchanges what is installed with what is in /work/release.
swap_installation() {
	for spare in release/bin/* release/oprofile.ko; do
		installed=/usr/bin/${spare##*/}
		[ "$spare" != release/oprofile.ko ] || installed=$OPROFILE_KO
		mv "$installed" /tmp/swapped && mv "$spare" "$installed" && mv /tmp/swapped "$spare"
	done
}

# Programs, a library, threads, generated code, the vDSO, the kernel and a module: 30 samples
# or more of each, so that none is missing by chance.
work() {
	./split 10
	./chain-framed 150000
	./chain-frameless 150000
	for mode in threads jit; do ./lives $mode 5000000; done
	./lives vdso 30000000
	insmod early.ko loops=5000000
	rmmod early
}

# capture NAME OPTION...: the daemon is started only to leave the settings in the driver.
capture() {
	name=$1
	shift
	opcontrol --transient --session-dir=/tmp/unused --start-daemon "$@"
	opcontrol --session-dir=/tmp/unused --shutdown
	exec 3</dev/oprofile/buffer
	cat <&3 >"/out/$name.capture" &
	echo 1 >/dev/oprofile/enable
	work
	echo 0 >/dev/oprofile/enable
	echo 1 >/dev/oprofile/dump
	cat /dev/oprofile/dump_wait
	kill $!
	wait
	exec 3<&-
}
