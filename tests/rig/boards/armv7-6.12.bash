# SPDX-License-Identifier: GPL-2.0
# Debian 12's newer 32-bit kernel on the armv7 board.
# shellcheck source=tests/rig/boards/armv7.bash
. "$RIG/boards/armv7.bash"
board_kernel() { debian_kernel bookworm armhf 6.12-armmp; }
