# SPDX-License-Identifier: GPL-2.0
# A small 6.1 kernel with no perf, tracepoints, kprobes or kallsyms.
use_architecture arm64
board_kernel() { tiny_kernel 6.1 bare; }
