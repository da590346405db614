// SPDX-License-Identifier: GPL-2.0
/* The x86 PMU driver's way to the hardware. */
#include <asm/apic.h>
#include <asm/msr.h>
#include <asm/processor.h>

#include "compat/compat.h"
#include "sources/x86/pmu.h"

struct op_x86_cpuid op_x86_cpuid(u32 leaf)
{
	struct op_x86_cpuid id = {};

	/* Past its last leaf, an Intel CPU answers with another leaf's data. */
	if (leaf <= cpuid_eax(leaf & 0x80000000))
		cpuid_count(leaf, 0, &id.eax, &id.ebx, &id.ecx, &id.edx);
	return id;
}

/* A hypervisor may advertise counters and then fault on their registers. */
int op_x86_read_msr(u32 msr, u64 *value)
{
	return rdmsrq_safe(msr, value);
}

int op_x86_write_msr(u32 msr, u64 value)
{
	return wrmsrq_safe(msr, value);
}

/* apic_read() and apic_write() are static calls that modules cannot make. */
u32 op_x86_read_lvt(void)
{
	return apic->read(APIC_LVTPC);
}

void op_x86_write_lvt(u32 value)
{
	apic->write(APIC_LVTPC, value);
}
