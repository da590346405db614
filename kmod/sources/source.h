/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source is where samples come from: a PMU driver, the kernel's perf counters or a timer.
 *
 * It arms a counter for each of op_events' first nr_counters rows with op_first_period(), and
 * at each overflow calls op_overflow() and arms it again with the result. Only the control
 * folder calls a source, under the session's lock or from a CPU hotplug callback.
 *
 * A real-time task may hold any CPU for ever, so nothing here waits for another CPU to run
 * a thread. What must be done on a given CPU is sent there as an IPI.
 */
#ifndef OPROFILE_SOURCES_SOURCE_H
#define OPROFILE_SOURCES_SOURCE_H

#include "buffer/diagnosis.h"
#include "sample/overflow.h"
#include "sample/period.h"
#include "sources/pmu_info.h"
#include "state/config.h"

/*
 * Calls nest in the order of the members. Those marked optional may be NULL. One
 * that fails says why with op_finding(), and returns -EINVAL if the events are
 * at fault, or any other error if the source is.
 */
struct op_source {
	const char *name;

	/*
	 * Optional. Once on each CPU, with interrupts off.
	 * Changes nothing. False if this CPU has no such PMU.
	 */
	bool (*identify_cpu)(struct op_pmu_info *info);

	/* Optional. Process context. */
	int (*claim)(void);
	/* In place of claim(): the counters then start from zero, and never interrupt. */
	int (*claim_for_counting)(void);
	void (*release)(void);

	/* Process context, on any CPU, while @cpu cannot go offline. */
	int (*claim_cpu)(unsigned int cpu);
	void (*release_cpu)(unsigned int cpu);

	/*
	 * Optional, and lets events take turns. Finds counters for just these @rows, a bit for each,
	 * which are then all that the calls below deal with. False if they do not fit. In any
	 * context, while @cpu is claimed and stopped; it touches no register.
	 */
	bool (*place)(unsigned int cpu, u32 rows);

	/*
	 * On the CPU with interrupts off, though an NMI may come. Starting assumes
	 * nothing about the registers, so stop and start repair any loss.
	 */
	void (*start_cpu)(void);
	void (*stop_cpu)(void);
	/* In place of those two, for a source that sleeps: in the context of claim_cpu(). */
	void (*switch_cpu)(unsigned int cpu, bool on);

	/*
	 * Optional, between start and stop, on the CPU with interrupts off. is_armed() is
	 * false if registers were wiped or an overflow is waiting; it may race with an NMI,
	 * so the watchdog acts only on several such answers in a row. read_counter() counts
	 * upwards, and only its low 32 bits are sure to be there.
	 */
	bool (*is_armed)(void);
	u64 (*read_counter)(unsigned int event);
	/* Optional, likewise. The CPU's speed by the first event that counts cycles, or 0. */
	u32 (*measure_khz)(unsigned int event);
};

/* What to check when a counter's interrupt does not come. */
#ifdef CONFIG_X86
#define OP_INTERRUPT_SUSPECTS "the local APIC and the hypervisor's PMU settings"
#elif defined(CONFIG_RISCV)
#define OP_INTERRUPT_SUSPECTS "that the firmware knows of Sscofpmf, and delegates its interrupt"
#elif defined(CONFIG_MIPS)
#define OP_INTERRUPT_SUSPECTS "the platform's get_c0_perfcount_int(), and its interrupt controller"
#else
#define OP_INTERRUPT_SUSPECTS "the interrupts and interrupt-affinity of the device tree's PMU node"
#endif

/* The driver for this architecture's PMU, if the build has one. */
extern const struct op_source op_pmu_source;
extern const struct op_source op_perf_source;
extern const struct op_source op_timer_source;

#endif
