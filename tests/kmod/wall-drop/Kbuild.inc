# SPDX-License-Identifier: GPL-2.0
CFLAGS_kmod/wall/ticks.o += -include tests/kmod/wall-drop/drop.h
