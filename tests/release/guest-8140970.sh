# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The board's half of release.bats: records with the release, then upgrades to today's build.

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
