/* SPDX-License-Identifier: GPL-2.0 */
/* Included ahead of the Arm driver, on arm64, to give it slow CPUs, stalls and hidden samples. */
#ifndef UNSOUND_H
#define UNSOUND_H

#include "sources/arm/parts.h"
#include "sources/arm/registers.h"
#include "sources/speed.h"

/* How many of QEMU's cycles make one of this CPU's. It must change only while sampling is off. */
long unsound_slowness(void);
u32 unsound_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot);
u32 unsound_time_counter(u64 (*read)(unsigned int event), unsigned int event);

#ifndef UNSOUND_ITSELF
#define pmu_read_cycles() ((long)pmu_read_cycles() / unsound_slowness())
#define pmu_write_cycles(cycles) pmu_write_cycles((long)(cycles)*unsound_slowness())
#define op_overflow unsound_overflow
#define op_time_counter unsound_time_counter
#endif

#endif
