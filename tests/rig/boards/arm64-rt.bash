# SPDX-License-Identifier: GPL-2.0
# Debian's PREEMPT_RT kernel.
use_architecture arm64
board_kernel() { debian_kernel bookworm arm64 rt-arm64; }
