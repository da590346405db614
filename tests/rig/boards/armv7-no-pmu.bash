# SPDX-License-Identifier: GPL-2.0
# Debian's 32-bit kernel on a Cortex-A15 whose device tree lacks its PMU.
use_architecture armhf
board_kernel() { debian_kernel bookworm armhf armmp; }
