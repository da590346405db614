# SPDX-License-Identifier: GPL-2.0
# The riscv64 board on a small 6.12 kernel with no perf, so that the counters are ours.
# shellcheck source=tests/rig/boards/riscv64.bash
. "$RIG/boards/riscv64.bash"
kernel_make() { make ARCH=riscv CROSS_COMPILE="$TRIPLE-" "$@"; }
board_kernel() { tiny_kernel 6.12 riscv-bare; }
