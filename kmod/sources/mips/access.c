// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>
#include <asm/cpu-features.h>
#include <asm/cpu-type.h>
#include <asm/hazards.h>
#include <asm/mipsregs.h>
#include <asm/time.h>

#include "sources/mips/access.h"

/* Only platforms that route it through a controller of their own have the function. */
int op_mips_interrupt(void)
{
	int irq = -1;

	if (get_c0_perfcount_int)
		irq = get_c0_perfcount_int();
	else if (cp0_perfcount_irq >= 0)
		irq = MIPS_CPU_IRQ_BASE + cp0_perfcount_irq;
	if (irq >= 0)
		return irq;
	return cp0_perfcount_irq < 0 ? OP_MIPS_WITH_TIMER : -ENODEV;
}

unsigned int op_mips_core(void)
{
	return cpu_has_perf ? current_cpu_data.cputype : 0;
}

/* Every core that is driven is of Release 2 or later, and so has this bit. */
bool op_mips_overflow_is_pending(void)
{
	return read_c0_cause() & CAUSEF_PCI;
}

/* A register's number is part of the instruction. */
#define DEFINE_ACCESS(name, reg)                                                  \
	u32 op_mips_read_##name(unsigned int counter)                             \
	{                                                                         \
		if (counter < 2)                                                  \
			return counter ? read_c0_##reg##1() : read_c0_##reg##0(); \
		return counter == 2 ? read_c0_##reg##2() : read_c0_##reg##3();    \
	}                                                                         \
	void op_mips_write_##name(unsigned int counter, u32 value)                \
	{                                                                         \
		if (counter == 0)                                                 \
			write_c0_##reg##0(value);                                 \
		else if (counter == 1)                                            \
			write_c0_##reg##1(value);                                 \
		else if (counter == 2)                                            \
			write_c0_##reg##2(value);                                 \
		else                                                              \
			write_c0_##reg##3(value);                                 \
		back_to_back_c0_hazard();                                         \
	}

DEFINE_ACCESS(control, perfctrl)
DEFINE_ACCESS(count, perfcntr)
