/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Page faults, context switches and the like, which the kernel's perf tells us of. They need no
 * counter, so they are sampled beside any source. Every call does nothing unless the events have one.
 */
#ifndef OPROFILE_SOURCES_SOFTWARE_H
#define OPROFILE_SOURCES_SOFTWARE_H

#include "state/events.h"

#ifdef CONFIG_PERF_EVENTS
/* Under the session's lock, and not the CPU hotplug lock. Close after any opening. */
int op_software_open(const struct op_event_table *events);
void op_software_close(void);
/* Under the CPU hotplug lock. */
void op_software_switch_cpu(unsigned int cpu, bool on);
#else
static inline int op_software_open(const struct op_event_table *events)
{
	return 0;
}

static inline void op_software_close(void)
{
}

static inline void op_software_switch_cpu(unsigned int cpu, bool on)
{
}
#endif

#endif
