# SPDX-License-Identifier: GPL-2.0
# The armv7 board on a small 6.1 kernel with frame pointers, and with neither SMP nor perf.
# shellcheck source=tests/rig/boards/armv7.bash
. "$RIG/boards/armv7.bash"
board_kernel() { tiny_kernel 6.1 uniprocessor; }
