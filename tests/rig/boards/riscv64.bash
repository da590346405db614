# SPDX-License-Identifier: GPL-2.0
# Debian 13's RISC-V kernel, only to compile against: Debian 12 has no programs to boot into.
# shellcheck source=tests/rig/releases.bash
. "$RIG/releases.bash"
DEBIAN_ARCH=riscv64 KERNEL_ARCH=riscv TRIPLE=riscv64-linux-gnu
use_newer_kernel riscv64

fill_riscv_kernel() {
	fill_debian_kernel "$1" "${NEWER_SUITE%-backports}" riscv64 riscv64
	make_links_relative "$1"
	run_on_libc_of "$(newer_compiler)" "$1"/usr/lib/linux-kbuild-*
}

board_kernel() { cached "kernels/${NEWER_SUITE%-backports}-riscv64" fill_riscv_kernel; }
