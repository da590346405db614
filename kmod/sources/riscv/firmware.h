/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU extension of the SBI. Only the firmware can write a counter, though we can read it. */
#ifndef OPROFILE_SOURCES_RISCV_FIRMWARE_H
#define OPROFILE_SOURCES_RISCV_FIRMWARE_H

#include "sources/riscv/events.h"
#include "sources/source.h"

#define OP_RISCV_MAX_COUNTERS 32

#define OP_SBI_PMU 0x504d55
#define OP_SBI_COUNTER_INFO 1
#define OP_SBI_CONFIGURE 2
#define OP_SBI_START 3
#define OP_SBI_STOP 4
/* The flags of the last two. */
#define OP_SBI_SET_VALUE 1
#define OP_SBI_RELEASE 1

/* Counters go by the firmware's numbers. */
struct op_riscv_counters {
	u32 present;
	/* Those of cycles and instructions, which have no filter and cannot interrupt. */
	u32 fixed;
	/* Each one's register, counted from the cycle counter's. */
	u8 csr[OP_RISCV_MAX_COUNTERS];
};

/* Returns the value, or a negative error. This is inline, as each sample makes two calls. */
static __always_inline long op_sbi_pmu(unsigned long function, unsigned long first,
				       unsigned long mask, unsigned long flags, unsigned long value,
				       unsigned long data)
{
	register unsigned long a0 asm("a0") = first;
	register unsigned long a1 asm("a1") = mask;
	register unsigned long a2 asm("a2") = flags;
	register unsigned long a3 asm("a3") = value;
	register unsigned long a4 asm("a4") = data;
	register unsigned long a6 asm("a6") = function;
	register unsigned long a7 asm("a7") = OP_SBI_PMU;

	asm volatile("ecall"
		     : "+r"(a0), "+r"(a1)
		     : "r"(a2), "r"(a3), "r"(a4), "r"(a6), "r"(a7)
		     : "memory");
	return a0 ?: a1;
}

/* Whether the cores have Sscofpmf: an overflow interrupt, and filters by mode. */
bool op_riscv_can_interrupt(void);

/* The rest run on the CPU in question, with interrupts off. */
bool op_riscv_identify(struct op_pmu_info *info);
void op_riscv_find_counters(struct op_riscv_counters *counters);
/* Sets one of the counters in @mask to count @event, or perhaps a fixed one. Negative if none can. */
long op_riscv_configure(u32 mask, const struct op_stream_event *event);
/* Those that are free and could count @event. It leaves them as they were. */
u32 op_riscv_suitable(const struct op_riscv_counters *counters,
		      const struct op_stream_event *event);

#endif
