# SPDX-License-Identifier: GPL-2.0
# Debian's 32-bit PREEMPT_RT kernel on the armv7 board.
# shellcheck source=tests/rig/boards/armv7.bash
. "$RIG/boards/armv7.bash"
board_kernel() { debian_kernel bookworm armhf rt-armmp; }
