# SPDX-License-Identifier: GPL-2.0
# Debian's stock 6.1 kernel on a Cortex-A53. Its own driver holds the PMU's interrupt.
use_architecture arm64
board_kernel() { debian_kernel bookworm arm64 arm64; }
