/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source is where samples come from: a PMU driver, the kernel's perf counters or a timer.
 *
 * It arms a counter for each of op_events with op_first_period(), and at each overflow
 * calls op_overflow() and arms it again with the result. Only the control folder calls
 * a source, under the session's lock or from a CPU hotplug callback.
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
	 * Optional. On each CPU as it first comes online, with interrupts off.
	 * Changes nothing. False if this CPU has no such PMU.
	 */
	bool (*identify_cpu)(struct op_pmu_info *info);

	/* Optional. Process context. */
	int (*claim)(void);
	void (*release)(void);

	/* From CPU hotplug callbacks: process context, running on @cpu. */
	int (*claim_cpu)(unsigned int cpu);
	void (*release_cpu)(unsigned int cpu);

	/*
	 * On the CPU with interrupts off, though an NMI may come. Starting assumes
	 * nothing about the registers, so stop and start repair any loss.
	 */
	void (*start_cpu)(void);
	void (*stop_cpu)(void);
	/* Call those two in process context instead, still on the CPU. */
	bool start_may_sleep;

	/*
	 * Optional, between start and stop, in the same context. is_armed() is false
	 * if registers were wiped or an overflow is waiting; it may race with an
	 * NMI, so the core acts only on several such answers in a row. read_counter()
	 * counts upwards, and lets the self-test tell a dead counter from a dead line.
	 */
	bool (*is_armed)(void);
	u64 (*read_counter)(unsigned int event);
};

/* The driver for this architecture's PMU, if the build has one. */
extern const struct op_source op_pmu_source;
extern const struct op_source op_perf_source;
extern const struct op_source op_timer_source;

#endif
