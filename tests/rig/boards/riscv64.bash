# SPDX-License-Identifier: GPL-2.0
# Debian 13's RISC-V kernel and programs, as Debian 12 has none. The core's counters can
# interrupt (Sscofpmf), and the kernel reaches them through OpenSBI.
"$RIG/need-packages" long-other-architectures
DEBIAN_ARCH=riscv64 KERNEL_ARCH=riscv TRIPLE=riscv64-linux-gnu CONSOLE=ttyS0
QEMU=(qemu-system-riscv64 -M virt -cpu "rv64,sscofpmf=true")
PROGRAM_SUITE=${NEWER_SUITE%-backports}
TOOL_LIBRARIES=(libdw1t64 libelf1t64 liblzma5 zlib1g)
# That release's libiberty calls functions that our toolchain's C library lacks, so we link with its own.
NEWER_LOADER=ld-linux-riscv64-lp64d.so.1
use_newer_kernel riscv64

fill_riscv_kernel() {
	fill_debian_kernel "$1" "$PROGRAM_SUITE" riscv64 riscv64
	make_links_relative "$1"
	run_on_libc_of "$(newer_compiler)" "$1"/usr/lib/linux-kbuild-*
}

board_kernel() { cached "kernels/$PROGRAM_SUITE-riscv64-riscv64" fill_riscv_kernel; }

# That release keeps everything under /usr, and these two are looked for outside it.
fill_usr_links() {
	mkdir "$1"/{bin,lib}
	ln -s ../usr/bin/busybox "$1/bin/"
	ln -s ../usr/lib/ld-linux-riscv64-lp64d.so.1 "$1/lib/"
}

additions+=("$(cached trees/riscv64-usr-links fill_usr_links):.")
