# SPDX-License-Identifier: GPL-2.0
# Debian 11's x86-64 kernel, the last to carry the classic driver.
use_architecture amd64
use_older_kernel amd64
