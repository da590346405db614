# SPDX-License-Identifier: GPL-2.0
# Debian 12's newer kernel on a Cortex-A53.
use_architecture arm64
board_kernel() { debian_kernel bookworm arm64 6.12-arm64; }
