# SPDX-License-Identifier: GPL-2.0
# The kernel of Debian 13's backports on a Cortex-A53.
use_architecture arm64
use_newer_kernel arm64
