# SPDX-License-Identifier: GPL-2.0
# A small 6.12 kernel with pseudo-NMIs, lockdep and DEBUG_ATOMIC_SLEEP.
use_architecture arm64
APPEND+=(irqchip.gicv3_pseudo_nmi=1)
board_kernel() { tiny_kernel 6.12 nmi lockdep; }
