# SPDX-License-Identifier: GPL-2.0
# Debian 11's 32-bit kernel on the armv7 board.
# shellcheck source=tests/rig/boards/armv7.bash
. "$RIG/boards/armv7.bash"
use_older_kernel armmp
