# SPDX-License-Identifier: GPL-2.0
# A big-endian 24Kc with 64 MB, a small 6.1 kernel with neither perf nor kallsyms, and programs
# that are built as a router's are.
# shellcheck source=tests/rig/router.bash
. "$RIG/router.bash"
"$RIG/need-packages" long-other-architectures
DEBIAN_ARCH=router KERNEL_ARCH=mips TRIPLE=mips-linux-musl CONSOLE=ttyS0
QEMU=(qemu-system-mips -M malta -cpu 24Kc -vga none)
memory=64
# See mipsel.bash.
host_clock=1
PATH=$(router_toolchain)/bin:$PATH

kernel_make() { make ARCH=mips CROSS_COMPILE=mips-linux-gnu- "$@"; }
board_kernel() { tiny_kernel 6.1 router; }
board_package() { router_package "$@"; }
build_programs() { router_programs "$@"; }
sysroot() { router_toolchain; }
