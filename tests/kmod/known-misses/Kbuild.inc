# SPDX-License-Identifier: GPL-2.0
oprofile-y += tests/kmod/known-misses/misses.o
CFLAGS_kmod/sources/arm/pmu.o += -include tests/kmod/known-misses/misses.h
