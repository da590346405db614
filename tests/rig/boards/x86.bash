# SPDX-License-Identifier: GPL-2.0
# Debian's stock x86-64 kernel. QEMU's counter registers read back as zero.
use_architecture amd64
board_kernel() { debian_kernel bookworm amd64 amd64; }
