# SPDX-License-Identifier: GPL-2.0
# Fits the commands of a release's manual to the emulated board.

# These need another machine, a compiler, a console or a boot of their own.
/^\(make\|sudo\|scp\|tr\|dmesg\|exec\|mount -t \(proc\|devtmpfs\)\) /d
/^make$/d
s/^ssh [^ ]* //
# The board has no Python, objdump or gprof.
/python\|\.py\|--assembly/d
s/ && gprof .*//
# QEMU counts neither of these events.
s/L1D_CACHE_REFILL:1000:/INST_RETIRED:100000:/
s/0xc2:5000/0x08:50000/
# What the reader is to fill in.
s/=FORMAT -o FILE .*/=json -o file/
s/time:2.810-2.825/time:0-/
s/+0x40f4c/+*/
s|^operf -p 412|./app linger \& operf -p $!|
s|^operf -p nginx|./nginx linger \& sleep 1; &|
s|^echo 'frame 41'.*|opcontrol --start --timeline; &; /work/split 3; ./app; opcontrol --dump|
s|^# The program, when it is late.*|./app snapshot; opcontrol --dump|
s|^opcontrol --transient --start .*|&; ./app|
# That release too compares only profiles with the same columns.
s|^opreport -l { session:previous }|operf --wall --timeline ./app; &|
