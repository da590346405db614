/* SPDX-License-Identifier: GPL-2.0 */
/* What a sample source provides, and what the core offers it. */
#ifndef OPROFILE_SOURCE_H
#define OPROFILE_SOURCE_H

#include <linux/ptrace.h>
#include <linux/seq_file.h>

#include "../oprofilefs/stream.h"

/* The longest distance to an overflow, which every counter can be loaded with. */
#define OP_MAX_PERIOD 0x7fffffffU

/* What one CPU's PMU says of itself. */
struct op_pmu_info {
	const char *cpu_type;
	unsigned int nr_counters;
	u32 cycles_event;
	/* Events the CPU declares that it lacks, as OP_EVENT_KEY(). */
	unsigned int nr_absent;
	u32 absent[128];
};

#define OP_EVENT_KEY(number, unit_mask) ((unit_mask) << 16 | (number))

/* Fixed from before claim() until after release(). */
struct op_event_set {
	unsigned int nr;
	struct op_stream_event events[OP_MAX_EVENTS];
};

extern struct op_event_set op_events;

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

/*
 * Both return the number of events until the next overflow, 1 to OP_MAX_PERIOD.
 * @event indexes op_events. @overshoot is how far the counter ran past its
 * overflow. They run on the counter's CPU, in any context up to NMI.
 */
u32 op_first_period(unsigned int event);
u32 op_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot);
/* Halves an event's rate, for a source that meets a limit of its own. */
void op_slow_down(unsigned int event);

/* What identify_cpu() found; cpu_type is NULL if it found nothing. */
const struct op_pmu_info *op_pmu_of(unsigned int cpu);
bool op_counts_cycles(const struct op_stream_event *event);

/* One line, without newline: what is broken and what would mend it. May sleep. */
__printf(1, 2) void op_finding(const char *format, ...);

#endif
