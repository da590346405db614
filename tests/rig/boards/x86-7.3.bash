# SPDX-License-Identifier: GPL-2.0
# The x86-64 kernel of Debian 13's backports.
use_architecture amd64
use_newer_kernel amd64
