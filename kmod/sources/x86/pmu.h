/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the x86 PMU driver share. */
#ifndef OPROFILE_PMU_X86_H
#define OPROFILE_PMU_X86_H

#include "sources/source.h"

/* Intel's ninth counter is not at the address that follows the eighth. */
#define OP_X86_MAX_COUNTERS 8

/*
 * Intel masks the APIC's entry at each overflow, and cores differ on when to undo that.
 * AMD does not mask it, but a hypervisor that emulates AMD's counters may.
 */
enum op_x86_unmask {
	OP_UNMASK_FIRST,
	OP_UNMASK_BEFORE_RESUME,
	OP_UNMASK_LAST,
};

/* One CPU's general-purpose counters. Hybrid parts have two kinds. */
struct op_x86_layout {
	unsigned int nr_counters;
	unsigned int width;
	/* The registers of counter N are N * stride past these. */
	u32 select;
	u32 counter;
	u32 stride;
	/* Zero without global control. */
	u32 global_control;
	u32 global_status;
	u32 global_clear;
	/* Status bits to acknowledge besides those of our counters. */
	u64 also_clear;
	/* Intel's control of its fixed counters, which are only checked for other users. */
	u32 fixed_control;
	unsigned int nr_fixed;
	/* Perf reaches these counters at other addresses, which the kernel cannot reserve. */
	bool unreservable;
	/* A bit for each counter that an erratum rules out. */
	u8 unsafe_counters;
	enum op_x86_unmask unmask;
	/* Zero on Intel. */
	unsigned int amd_family;
};

bool op_x86_identify(struct op_x86_layout *layout, struct op_pmu_info *info);

/* A bit for each counter that can count @event. */
unsigned long op_x86_usable_counters(const struct op_x86_layout *layout,
				     const struct op_stream_event *event);

/* The shortest distance to an overflow, from @period up, that the hardware gets right. */
u32 op_x86_safe_period(const struct op_x86_layout *layout, const struct op_stream_event *event,
		       u32 period);

/* Every access to the hardware. Tests link a register model in place of these. */
struct op_x86_cpuid {
	u32 eax, ebx, ecx, edx;
};

struct op_x86_cpuid op_x86_cpuid(u32 leaf);
int op_x86_read_msr(u32 msr, u64 *value);
int op_x86_write_msr(u32 msr, u64 value);
u32 op_x86_read_lvt(void);
void op_x86_write_lvt(u32 value);

#endif
