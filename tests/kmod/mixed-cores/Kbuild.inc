# SPDX-License-Identifier: GPL-2.0
oprofile-y += tests/kmod/mixed-cores/identify.o
CFLAGS_kmod/sources/arm/pmu.o += -Dop_arm_identify=mixed_identify
