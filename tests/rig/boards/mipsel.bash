# SPDX-License-Identifier: GPL-2.0
# Debian's 32-bit little-endian MIPS kernel on a Malta board with a 24Kf, a router's core.
"$RIG/need-packages" long-other-architectures
DEBIAN_ARCH=mipsel KERNEL_ARCH=mips TRIPLE=mipsel-linux-gnu CONSOLE=ttyS0
QEMU=(qemu-system-mipsel -M malta -cpu 24Kf -vga none)
memory=256
# QEMU 7.2 hangs this kernel's boot when it counts instructions.
host_clock=1
board_kernel() { debian_kernel bookworm mipsel 4kc-malta; }
