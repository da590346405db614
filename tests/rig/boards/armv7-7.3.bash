# SPDX-License-Identifier: GPL-2.0
# The 32-bit kernel of Debian 13's backports on the armv7 board.
# shellcheck source=tests/rig/releases.bash
. "$RIG/releases.bash"
# shellcheck source=tests/rig/boards/armv7.bash
. "$RIG/boards/armv7.bash"
use_newer_kernel armmp
