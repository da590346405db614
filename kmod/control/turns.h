/* SPDX-License-Identifier: GPL-2.0 */
/* Lets more events than there are counters take turns on them, for any source that has place(). */
#ifndef OPROFILE_CONTROL_TURNS_H
#define OPROFILE_CONTROL_TURNS_H

#include "sources/source.h"

/*
 * Once every online CPU is claimed, under the CPU hotplug lock. Divides the events into groups
 * that fit all of those CPUs, and sets each row's "turns" and count to suit.
 */
int op_turns_plan(const struct op_source *source, struct op_event_table *events);
/* For a CPU that is claimed later: whether the groups fit that too. */
int op_turns_check(unsigned int cpu);
/* Tells the reader which events take turns, and what kind of core each CPU is. */
int op_post_counters(void);

/* In place of the source's start_cpu() and stop_cpu(), and in the same context. */
void op_turns_start_cpu(void);
void op_turns_stop_cpu(void);

#endif
