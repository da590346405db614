/* SPDX-License-Identifier: GPL-2.0 */
/* The MIPS driver's way to the hardware. A test build has a model in its place. */
#ifndef OPROFILE_SOURCES_MIPS_ACCESS_H
#define OPROFILE_SOURCES_MIPS_ACCESS_H

#include <linux/types.h>

#define OP_MIPS_MAX_COUNTERS 4
/* In place of an interrupt's number: it is the timer's, whose handler calls perf_irq(). */
#define OP_MIPS_WITH_TIMER (-1)

/* In process context. A number, OP_MIPS_WITH_TIMER, or -ENODEV. */
int op_mips_interrupt(void);

/* The rest are about the CPU that they run on. This is a cpu_type_enum, or 0 if it has no counters. */
unsigned int op_mips_core(void);
bool op_mips_overflow_is_pending(void);
u32 op_mips_read_control(unsigned int counter);
void op_mips_write_control(unsigned int counter, u32 value);
u32 op_mips_read_count(unsigned int counter);
void op_mips_write_count(unsigned int counter, u32 value);

#endif
