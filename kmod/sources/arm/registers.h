/* SPDX-License-Identifier: GPL-2.0 */
/* The Arm PMU's registers: system registers on arm64, and the same ones through CP15. */
#ifndef OPROFILE_PMU_ARM_REGISTERS_H
#define OPROFILE_PMU_ARM_REGISTERS_H

#include <linux/bits.h>
#include <asm/barrier.h>

#define PMCR_ENABLE BIT(0)
#define PMCR_RESET_BITS (BIT(1) | BIT(2))
#define PMCR_DIVIDE_CYCLES BIT(3)
#define PMCR_LONG_CYCLES BIT(6)
#define PMCR_COUNTERS GENMASK(15, 11)

#define PMEVTYPER_NOT_EL1 BIT(31)
#define PMEVTYPER_NOT_EL0 BIT(30)
#define PMEVTYPER_EL2 BIT(27)

/* Every PMU since the first ARMv7 one can count cycles on an event counter too. */
#define EVENT_CYCLES 0x11

/* Its bit in the set and clear registers, and what selects its filter. */
#define CYCLE_COUNTER 31

#ifdef CONFIG_ARM64
#include <asm/sysreg.h>
#define pmu_read(system_register, crm, op2) read_sysreg(system_register)
#define pmu_write(value, system_register, crm, op2) write_sysreg(value, system_register)
#else
#define CP15(crm, op2) " p15, 0, %0, c9, " #crm ", " #op2
#define pmu_read(system_register, crm, op2)                            \
	({                                                             \
		unsigned long read_value;                              \
		asm volatile("mrc" CP15(crm, op2) : "=r"(read_value)); \
		read_value;                                            \
	})
#define pmu_write(value, system_register, crm, op2) \
	({ asm volatile("mcr" CP15(crm, op2) : : "r"(value)); })
#endif

#define PMU_REGISTER(name, ...)                                  \
	static inline unsigned long pmu_read_##name(void)        \
	{                                                        \
		return pmu_read(__VA_ARGS__);                    \
	}                                                        \
	static inline void pmu_write_##name(unsigned long value) \
	{                                                        \
		pmu_write(value, __VA_ARGS__);                   \
	}

PMU_REGISTER(control, pmcr_el0, c12, 0)
PMU_REGISTER(enable_set, pmcntenset_el0, c12, 1)
PMU_REGISTER(enable_clear, pmcntenclr_el0, c12, 2)
PMU_REGISTER(overflow_clear, pmovsclr_el0, c12, 3)
PMU_REGISTER(select, pmselr_el0, c12, 5)
PMU_REGISTER(events_low, pmceid0_el0, c12, 6)
PMU_REGISTER(events_high, pmceid1_el0, c12, 7)
PMU_REGISTER(cycles, pmccntr_el0, c13, 0)
PMU_REGISTER(selected_type, pmxevtyper_el0, c13, 1)
PMU_REGISTER(selected_count, pmxevcntr_el0, c13, 2)
PMU_REGISTER(interrupt_set, pmintenset_el1, c14, 1)
PMU_REGISTER(interrupt_clear, pmintenclr_el1, c14, 2)

static inline void pmu_select(unsigned int counter)
{
	pmu_write_select(counter);
	isb();
}

static inline void pmu_write_cycle_filter(unsigned long filter)
{
#ifdef CONFIG_ARM64
	/* Not through the selection, which an NMI may change. */
	write_sysreg(filter, pmccfiltr_el0);
#else
	pmu_select(CYCLE_COUNTER);
	pmu_write_selected_type(filter);
#endif
	isb();
}

#endif
