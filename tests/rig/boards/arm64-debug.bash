# SPDX-License-Identifier: GPL-2.0
# arm64-nmi with preemption, KASAN, kmemleak, fault injection and JFFS2.
use_architecture arm64
APPEND+=(irqchip.gicv3_pseudo_nmi=1)
memory=1024
board_kernel() { tiny_kernel 6.12 debug nmi lockdep; }
