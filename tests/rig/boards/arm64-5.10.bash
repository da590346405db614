# SPDX-License-Identifier: GPL-2.0
# Debian 11's kernel on a Cortex-A53.
use_architecture arm64
use_older_kernel arm64
