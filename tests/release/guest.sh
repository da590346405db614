# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The board's half of release.bats: records with the release, then upgrades to today's build.
set -e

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

swap_installation
record flat '' work
record graphs --callgraph=32 work
record frame-pointers '--callgraph=32 --unwind=fp' work
record separated '--separate=all --event=CPU_CYCLES:100000 --event=INST_RETIRED:200000' work
capture flat
capture frame-pointers --callgraph=32 --unwind=fp
capture copies --callgraph=32 --unwind=tables

opcontrol --no-vmlinux --session-dir='/out/added to' --event=CPU_CYCLES:70000:0:0:1 --callgraph=9 \
	--separate=lib,thread --image=/work/split,/work/later --buffer-size=65536 --buffer-watershed=999 \
	--cpu-buffer-size=4096 --source=pmu --timer-rate=777 --jitter=on --cpu-limit=17 --unwind=tables \
	--stack-copy-size=8192 --save-interval=70 --memory-limit=7070 --disk-limit=7777
step release_status opcontrol --status
opcontrol --start
./split 20
opcontrol --save=saved
./split 20
opcontrol --deinit
cp -a '/out/added to' /out/before

swap_installation
step today_status opcontrol --status
opcontrol --start
./later 14000000
opcontrol --deinit
