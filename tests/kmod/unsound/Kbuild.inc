# SPDX-License-Identifier: GPL-2.0
oprofile-y += tests/kmod/unsound/unsound.o
CFLAGS_kmod/sources/arm/pmu.o += -include tests/kmod/unsound/unsound.h
