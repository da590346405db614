# SPDX-License-Identifier: GPL-2.0
# An Allwinner H3 whose tree names one PMU interrupt per core, none of which QEMU wires up.
use_architecture armhf
QEMU=(qemu-system-arm -M orangepi-pc)
CONSOLE=ttyS0
cpus=4 memory=1024
board_kernel() { debian_kernel bookworm armhf armmp; }
board_prepare() { qemu+=(-dtb "$kernel/dtbs/sun8i-h3-orangepi-pc.dtb"); }
