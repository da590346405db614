# SPDX-License-Identifier: GPL-2.0
# Debian's POWER kernel: an architecture that the driver has no code for.
"$RIG/need-packages" long-other-architectures
DEBIAN_ARCH=ppc64el KERNEL_ARCH=powerpc TRIPLE=powerpc64le-linux-gnu CONSOLE=hvc0
QEMU=(qemu-system-ppc64 -M pseries -cpu power9 -vga none)
memory=1024
board_kernel() { debian_kernel bookworm ppc64el powerpc64le; }
