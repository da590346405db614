# SPDX-License-Identifier: GPL-2.0
oprofile-y += tests/kmod/arm-errata/errata.o
CFLAGS_kmod/sources/arm/pmu.o += -include tests/kmod/arm-errata/errata.h
CFLAGS_kmod/sources/arm/permission.o += -include tests/kmod/arm-errata/errata.h
