# SPDX-License-Identifier: GPL-2.0
# A small 6.1 kernel with 64 KB pages, built by clang, that checks indirect calls (kCFI).
"$RIG/need-packages" long-other-kernels
use_architecture arm64
board_kernel() { tiny_kernel 6.1 cfi bare; }

# The project's Makefile passes KBUILD_FLAGS on to kbuild, but not CC.
kernel_make() {
	make ARCH="$KERNEL_ARCH" CROSS_COMPILE="$TRIPLE-" CC=clang-16 "$@" KBUILD_FLAGS=CC=clang-16
}
