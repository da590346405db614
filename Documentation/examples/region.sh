#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# operf --paused sh region.sh WANTED UNWANTED: only the first command is profiled.

"$2"
echo 1 >/dev/oprofile/enable
"$1"
echo 0 >/dev/oprofile/enable
"$2"
