# SPDX-License-Identifier: GPL-2.0
# Debian's 32-bit kernel on a Cortex-A15, with QEMU's empty PMU node filled in.
use_architecture armhf
board_kernel() { debian_kernel bookworm armhf armmp; }

board_prepare() {
	edit_device_tree
	fdtput -t s "$dtb" /pmu compatible arm,cortex-a15-pmu
	# Private interrupt 7, level-triggered, on every CPU.
	fdtput -t u "$dtb" /pmu interrupts 1 7 $(((1 << cpus) - 1 << 8 | 4))
}
